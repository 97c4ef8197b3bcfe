package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netdrill/netdrill/fixtures"
	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/drill"
	"github.com/netdrill/netdrill/framework/fault"
	"github.com/netdrill/netdrill/internal/base/clock"
	"github.com/netdrill/netdrill/internal/monitor/controller"
)

const (
	// rollEvery is how often the soak's own workload is rolled out, and disturbEvery how far apart the other things are done.
	rollEvery    = 2 * time.Minute
	disturbEvery = time.Minute
	// drainHold and apiOutage are how long a node stays drained, and the API server away.
	drainHold = time.Minute
	apiOutage = 20 * time.Second
)

// soak does what operators do to a healthy cluster. All that restarts the monitor's own processes comes first, so that their
// memory can be followed for the rest of the time.
func soak(ctx context.Context, r rig, length time.Duration) (err error) {
	if err := r.install(ctx); err != nil {
		return err
	}
	if err := r.awaitCalm(ctx); err != nil {
		return err
	}
	began := time.Now()
	d, err := drill.Begin(ctx, drill.Config{ID: "soak", Cluster: r.cluster, Log: func(line string) { r.log.Printf("%s", line) }})
	defer func() { err = errors.Join(err, d.Discard(ctx)) }()
	if err != nil {
		return err
	}
	web, err := d.Deploy(ctx, fixtures.Workload{Name: "web", Replicas: 3})
	if err != nil {
		return err
	}
	if _, _, err := d.CreateService(ctx, fixtures.Service("web")); err != nil {
		return err
	}
	for _, disturb := range []func(context.Context) error{r.drain, r.restartProxy, r.restartControllers, r.restartAPIServer} {
		if err := errors.Join(disturb(ctx), clock.Wait(ctx, disturbEvery)); err != nil {
			return err
		}
	}
	if err := errors.Join(web.AwaitReplacements(ctx, nil), r.awaitCalm(ctx)); err != nil {
		return err
	}

	var readings []usage
	for len(readings) < 2 || time.Since(began) < length {
		if _, err := web.Roll(ctx); err != nil {
			return err
		}
		if err := clock.Wait(ctx, rollEvery); err != nil {
			return err
		}
		reading, err := r.readUsage(ctx)
		if err != nil {
			return err
		}
		r.log.Printf("%s", reading)
		readings = append(readings, reading)
	}
	return errors.Join(r.requireQuiet(ctx, time.Since(began)), judgeUsage(readings))
}

// requireQuiet also requires that the monitor was judging, as one that is not raises no alert for some minutes either.
func (r rig) requireQuiet(ctx context.Context, length time.Duration) error {
	seconds := int(length.Seconds())
	fired, err := r.prometheus.query(ctx, `max_over_time(ALERTS{alertstate="firing"}[%ds])`, seconds)
	if err != nil || len(fired) > 0 {
		return errors.Join(err, fmt.Errorf("these alerts fired: %s", fired))
	}
	states, err := r.prometheus.query(ctx, `sum by (state) (count_over_time(netdrill_node_state[%ds])) / on () group_left sum(count_over_time(netdrill_node_state[%[1]ds]))`, seconds)
	if err != nil {
		return err
	}
	fmt.Printf("\nNo alert fired in %s. The share of the nodes' time in each state:\n", length.Round(time.Second))
	for _, sample := range states {
		fmt.Printf("  %s %.1f%%\n", sample.Metric["state"], 100*sample.Value)
	}
	return r.awaitCalm(ctx)
}

// drain does to a worker what kubectl's does.
func (r rig) drain(ctx context.Context) (err error) {
	api, node := r.monitor.API, r.cluster.Workers()[0].Name
	r.log.Printf("draining %s", node)
	cordon := func(ctx context.Context, closed bool) error {
		_, err := api.CoreV1().Nodes().Patch(ctx, node, types.MergePatchType, fmt.Appendf(nil, `{"spec": {"unschedulable": %t}}`, closed), metav1.PatchOptions{})
		return err
	}
	defer func() { err = errors.Join(err, cordon(context.WithoutCancel(ctx), false)) }()
	if err := cordon(ctx, true); err != nil {
		return err
	}
	pods, err := api.CoreV1().Pods("").List(ctx, metav1.ListOptions{FieldSelector: "spec.nodeName=" + node})
	if err != nil {
		return err
	}
	stays := func(pod corev1.Pod) bool {
		return slices.ContainsFunc(pod.OwnerReferences, func(owner metav1.OwnerReference) bool { return owner.Kind == "DaemonSet" })
	}
	for _, pod := range slices.DeleteFunc(pods.Items, stays) {
		eviction := &policyv1.Eviction{ObjectMeta: metav1.ObjectMeta{Name: pod.Name, Namespace: pod.Namespace}}
		if err := api.CoreV1().Pods(pod.Namespace).EvictV1(ctx, eviction); client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	return clock.Wait(ctx, drainHold)
}

func (r rig) restartProxy(ctx context.Context) error {
	return r.during(ctx, fault.RestartProxy(r.cluster.Workers()[0].Name), func(time.Time) error { return nil })
}

func (r rig) restartControllers(ctx context.Context) error {
	r.log.Printf("deleting the monitor's controllers")
	all := metav1.ListOptions{LabelSelector: controller.ComponentLabel + "=" + controller.ControllerComponent}
	return r.monitor.API.CoreV1().Pods(r.monitor.Namespace).DeleteCollection(ctx, metav1.DeleteOptions{}, all)
}

func (r rig) restartAPIServer(ctx context.Context) error {
	err := r.during(ctx, stopStaticPod("kube-apiserver"), func(time.Time) error { return clock.Wait(ctx, apiOutage) })
	ask := func(ctx context.Context) error { return r.cluster.NodeReady(ctx, r.cluster.Nodes[0].Name) }
	return errors.Join(err, cluster.Await(ctx, "the control plane", unhurried(ask)))
}
