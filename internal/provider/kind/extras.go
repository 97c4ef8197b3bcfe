package kind

import (
	"bytes"
	"context"
	"fmt"
	"net/netip"
	"os"
	"slices"

	"golang.org/x/sync/errgroup"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"sigs.k8s.io/e2e-framework/klient/decoder"
	"sigs.k8s.io/e2e-framework/klient/k8s"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/base/progress"
	"github.com/netdrill/netdrill/internal/provider/image"
)

const metalLBNamespace = "metallb-system"

// extras are added to a cluster only for a run that needs them, and are nil otherwise. Adding one twice changes nothing,
// so a kept cluster serves any selection of scenarios.
type extras struct {
	haproxy *image.Archive
	metalLB *image.MetalLB
}

func makeExtras(ctx context.Context, builder image.Builder, images image.Choice, needs []profile.Capability) (extras, error) {
	var made extras
	if slices.Contains(needs, profile.ReverseProxy) {
		haproxy, err := builder.HAProxy(ctx, images)
		if err != nil {
			return extras{}, err
		}
		made.haproxy = &haproxy
	}
	if slices.Contains(needs, profile.LoadBalancer) {
		metalLB, err := builder.MetalLB(ctx, images)
		if err != nil {
			return extras{}, err
		}
		made.metalLB = &metalLB
	}
	return made, nil
}

func (e extras) add(ctx context.Context, log *progress.Log, c *cluster.Cluster) error {
	if e.haproxy != nil {
		if err := addHAProxy(ctx, c, *e.haproxy); err != nil {
			return err
		}
	}
	if e.metalLB == nil {
		return nil
	}
	return log.Step("install MetalLB", func() error { return addMetalLB(ctx, c, *e.metalLB) })
}

// addHAProxy lets scenarios run HAProxy, in a pod or beside the cluster.
func addHAProxy(ctx context.Context, c *cluster.Cluster, haproxy image.Archive) error {
	c.HAProxyImage = haproxy.Name
	return loadEverywhere(ctx, c, haproxy)
}

const addressPool = `apiVersion: metallb.io/v1beta1
kind: IPAddressPool
metadata: {name: spare, namespace: %[1]s}
spec: {addresses: [%[2]s]}
---
apiVersion: metallb.io/v1beta1
kind: L2Advertisement
metadata: {name: spare, namespace: %[1]s}
`

// addMetalLB gives Services of type LoadBalancer an address, which one node announces by ARP.
func addMetalLB(ctx context.Context, c *cluster.Cluster, metalLB image.MetalLB) error {
	api, err := c.API()
	if err != nil {
		return err
	}
	objects, err := os.ReadFile(metalLB.Manifest)
	if err != nil {
		return err
	}
	if err := loadEverywhere(ctx, c, metalLB.Controller, metalLB.Speaker); err != nil {
		return err
	}
	create := decoder.CreateIgnoreAlreadyExists(api.Resources())
	err = decoder.DecodeEach(ctx, bytes.NewReader(objects), func(ctx context.Context, object k8s.Object) error {
		switch object := object.(type) {
		case *admissionv1.ValidatingWebhookConfiguration:
			return nil // it would make the API server's work depend on the Services under test
		case *appsv1.Deployment:
			adaptController(&object.Spec.Template.Spec, metalLB.Controller, c)
		case *appsv1.DaemonSet:
			adaptMetalLB(&object.Spec.Template.Spec, metalLB.Speaker, c.APIEndpoint)
			// kubeadm tells balancers to pass over the control planes, and they may have a Service's only backend.
			speaker := &object.Spec.Template.Spec.Containers[0]
			speaker.Args = append(speaker.Args, "--ignore-exclude-lb")
		}
		return create(ctx, object)
	})
	if err != nil {
		return err
	}
	pool := fmt.Appendf(nil, addressPool, metalLBNamespace, inEachFamily(c, func(f model.Family) netip.Prefix { return c.SpareIn(f).Balanced }))
	return cluster.Await(ctx, "MetalLB", func(ctx context.Context) error {
		if err := decoder.DecodeEach(ctx, bytes.NewReader(pool), create); err != nil {
			return err
		}
		pods, err := c.ReadyPods(ctx, metalLBNamespace, "")
		if want := len(c.Nodes) + 1; err == nil && len(pods) < want {
			return fmt.Errorf("%d of its %d pods are ready", len(pods), want)
		}
		return err
	})
}

// adaptController keeps the controller off the workers, which scenarios break.
func adaptController(pod *corev1.PodSpec, archive image.Archive, c *cluster.Cluster) {
	adaptMetalLB(pod, archive, c.APIEndpoint)
	pod.Containers[0].Args = append(pod.Containers[0].Args, "--webhook-mode=disabled")
	pod.NodeName = c.Nodes[0].Name
	pod.Tolerations = []corev1.Toleration{{Operator: corev1.TolerationOpExists}}
}

// adaptMetalLB has a pod get ready promptly, as every node's return waits for that. One that starts before its node's
// proxy would otherwise miss the API, exit, and back off.
func adaptMetalLB(pod *corev1.PodSpec, archive image.Archive, api netip.AddrPort) {
	container := &pod.Containers[0]
	container.Env = append(container.Env,
		corev1.EnvVar{Name: "KUBERNETES_SERVICE_HOST", Value: api.Addr().String()},
		corev1.EnvVar{Name: "KUBERNETES_SERVICE_PORT", Value: fmt.Sprint(api.Port())})
	container.Image = archive.Name
	container.ImagePullPolicy = corev1.PullNever
	container.Resources.Requests = corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("25m")}
	container.ReadinessProbe.InitialDelaySeconds = 0
	container.ReadinessProbe.PeriodSeconds = 1
}

func loadEverywhere(ctx context.Context, c *cluster.Cluster, archives ...image.Archive) error {
	loading, ctx := errgroup.WithContext(ctx)
	for _, node := range c.Nodes {
		loading.Go(func() error { return load(ctx, node, archives...) })
	}
	return loading.Wait()
}
