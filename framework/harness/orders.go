package harness

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"slices"

	"github.com/onsi/ginkgo/v2"

	"github.com/netdrill/netdrill/fixtures"
	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/kube"
	"github.com/netdrill/netdrill/framework/model"
)

// SetReady has a pod pass or fail its readiness check. It goes on answering either way.
// The cause takes effect when the API shows the change.
func (w *Workload) SetReady(ctx context.Context, pod model.Pod, ready bool) history.Moment {
	ginkgo.GinkgoHelper()
	cause := w.env.begin(fmt.Sprintf("making %s %s", pod.Name, map[bool]string{true: "ready", false: "unready"}[ready]))
	err := cluster.Await(ctx, pod.Name+" to take the order", func(ctx context.Context) error {
		return w.env.order(ctx, pod, fmt.Sprintf("ready/%t", ready))
	})
	w.env.Require(err, "reach "+pod.Name)

	err = cluster.Await(ctx, "the readiness of "+pod.Name+" to change", func(context.Context) error {
		var changed bool
		cause.At, changed = w.env.recorder.Snapshot().When(cause.Began, func(view history.View) bool {
			return view.Pods().Where(func(p model.Pod) bool { return p.Ready == ready }).Has(pod.UID)
		})
		if !changed {
			return errors.New("it has not")
		}
		return nil
	})
	w.env.Require(err, "change the readiness of "+pod.Name)

	w.told[pod.UID], w.backends = ready, slices.Clone(w.backends)
	if i := slices.IndexFunc(w.backends, func(p model.Pod) bool { return p.UID == pod.UID }); i >= 0 {
		w.backends[i].Ready = ready
	}
	return cause
}

// dismissLingering lets the pods that would linger go at once, as the scenario is over.
func (e *Env) dismissLingering(ctx context.Context) {
	view := e.recorder.Snapshot().ViewAt(history.Now())
	for _, w := range e.lingering {
		for _, pod := range w.pods(view) {
			_ = e.order(ctx, pod, "dismissed") // it may exit before it replies, and else goes in its own time
		}
	}
}

// order tells a backend something, from its own node or else from within its pod.
func (e *Env) order(ctx context.Context, pod model.Pod, path string) error {
	url := fmt.Sprintf("http://%s/%s", netip.AddrPortFrom(pod.Address, fixtures.HTTPPort), path)
	if !e.Cluster.Offers.NodeShell {
		_, err := kube.AgentPod{Namespace: e.Namespace, Name: pod.Name}.Output(ctx, e.Cluster, "tell", url)
		return err
	}
	node, err := e.Cluster.Node(pod.Node)
	if err != nil {
		return err
	}
	return node.Put(ctx, url)
}
