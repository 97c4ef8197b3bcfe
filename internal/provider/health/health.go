// Package health is the readiness gate: it proves from real packets that a cluster works, before the first scenario
// and after each one that broke something.
package health

import (
	"context"
	"fmt"
	"net/netip"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/netdrill/netdrill/fixtures/clients"
	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/probe"
)

const (
	// spacing is the time between any two probes. The paths grow with the square of the nodes, and at a fixed rate for
	// each, the gate's own probes would starve a cluster that is still recovering.
	spacing = 2500 * time.Microsecond
	// streak is how many answers in a row each path must give.
	streak = 15
)

// Prove returns nil once every node and its pods are ready, every client reaches every client pod, a new Service has
// reached every node, and every DNS replica knows its name.
func Prove(ctx context.Context, c *cluster.Cluster) error {
	api, err := c.API()
	if err != nil {
		return err
	}
	if err := AwaitPods(ctx, c, cluster.SetupTimeout); err != nil {
		return err
	}

	// A Service that is new each time, since a wedged proxy serves the old ones perfectly.
	services := api.CoreV1().Services(clients.Namespace)
	canary, err := services.Create(ctx, &corev1.Service{
		ObjectMeta: metav1.ObjectMeta{GenerateName: "canary-"},
		Spec: corev1.ServiceSpec{
			Type: corev1.ServiceTypeNodePort, Selector: clients.PodLabels(), Ports: []corev1.ServicePort{{Port: clients.Port}},
			IPFamilyPolicy: new(corev1.IPFamilyPolicyPreferDualStack),
		},
	}, metav1.CreateOptions{})
	if err != nil {
		return err
	}
	defer func() { _ = services.Delete(ctx, canary.Name, metav1.DeleteOptions{}) }() // one left behind does no harm

	recorder := history.NewRecorder("readiness", 0)
	prober := probe.New(c, recorder)
	defer prober.Close()
	if err := startProbes(ctx, c, prober, canary); err != nil {
		return err
	}
	return cluster.Await(ctx, "packets to flow", func(context.Context) error { return flowing(recorder.Snapshot()) })
}

// AwaitPods returns nil once the API says that every node and its pods are ready.
func AwaitPods(ctx context.Context, c *cluster.Cluster, limit time.Duration) error {
	return cluster.AwaitUpTo(ctx, limit, "the nodes and their pods", func(ctx context.Context) error { return objectsReady(ctx, c) })
}

func objectsReady(ctx context.Context, c *cluster.Cluster) error {
	for _, node := range c.Nodes {
		if err := c.NodeReady(ctx, node.Name); err != nil {
			return err
		}
	}
	// A pod that has not been created yet is not unready, so count them too.
	pods, err := c.ReadyPods(ctx, clients.Namespace, "")
	if err != nil {
		return err
	}
	if want := clients.PerNode * len(c.Nodes); len(pods) != want {
		return fmt.Errorf("%d of %d clients are ready", len(pods), want)
	}
	replicas, err := c.DNSPods(ctx)
	if err == nil && len(replicas) < c.KnownDNSReplicas {
		return fmt.Errorf("%d of %d DNS replicas are ready", len(replicas), c.KnownDNSReplicas)
	}
	return err
}

func startProbes(ctx context.Context, c *cluster.Cluster, prober *probe.Prober, canary *corev1.Service) error {
	pods, err := c.ReadyPods(ctx, clients.Namespace, clients.PodSelector)
	if err != nil {
		return err
	}
	resolver, err := c.DNSService(ctx)
	if err != nil {
		return err
	}

	var inside, names, outside []model.Target
	for _, family := range c.Families() {
		// An address that is missing is zero, and fails its probes.
		tcp := func(route model.Route, port int32, addresses ...netip.Addr) model.Target {
			return model.Target{Route: route, Protocol: model.TCP, Address: family.First(addresses...), Port: uint16(port)}
		}
		inside = append(inside, tcp(model.ByClusterIP, clients.Port, model.ParseAddresses(canary.Spec.ClusterIPs...)...))
		for _, pod := range pods {
			inside = append(inside, tcp(model.ByPodIP, clients.Port, cluster.PodAddresses(&pod)...))
		}
		replicas, err := c.DNSReplicas(ctx, family)
		if err != nil {
			return err
		}
		for _, server := range append(replicas, resolver) {
			lookup := model.Lookup{Name: model.UsualDomain.ServiceName(clients.Namespace, canary.Name), Type: family.Record(), Server: server, Transport: model.TCP}
			names = append(names, model.Target{Route: model.ByName, Lookup: lookup})
		}
		for _, node := range c.Nodes {
			outside = append(outside, tcp(model.ByNodePort, canary.Spec.Ports[0].NodePort, node.AddressIn(family)))
		}
	}

	paths := len(c.Nodes)*(clients.PerNode*len(inside)+len(names)) + len(outside)
	for _, group := range []struct {
		targets []model.Target
		from    probe.From
	}{{inside, probe.FromInside()}, {names, probe.FromPods()}, {outside, probe.FromOutside()}} {
		if _, err := prober.Start(ctx, group.targets, group.from, probe.Every(time.Duration(paths)*spacing)); err != nil {
			return err
		}
	}
	return nil
}

func flowing(h *history.History) error {
	for _, stream := range h.Streams {
		if len(stream.Samples) < streak {
			return fmt.Errorf("%s has made only %d probes", stream, len(stream.Samples))
		}
		for _, sample := range stream.Samples[len(stream.Samples)-streak:] {
			if sample.Outcome != history.Answered && sample.Outcome != history.Resolved {
				return fmt.Errorf("%s: %s", stream, sample.Outcome)
			}
		}
	}
	return nil
}
