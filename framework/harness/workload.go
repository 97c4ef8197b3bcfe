package harness

import (
	"context"
	"fmt"
	"strings"

	"github.com/onsi/ginkgo/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/e2e-framework/klient/decoder"

	"github.com/netdrill/netdrill/fixtures"
	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/diagnosis/evidence"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/internal/base/manifest"
)

// Workload is a deployed set of backends.
type Workload struct {
	env      *Env
	spec     fixtures.Workload
	backends model.Pods
	// told holds the readiness that the scenario has given to pods, by UID.
	told map[string]bool
	// launching means that readiness is not waited for.
	launching bool
}

// Deploy creates a workload, and waits until all its pods are running and, unless they are standbys, ready.
func (e *Env) Deploy(ctx context.Context, spec fixtures.Workload) *Workload {
	ginkgo.GinkgoHelper()
	w, _ := e.deploy(ctx, spec, false)
	return w
}

// Launch creates a workload whose becoming ready is under test. The cause takes effect when all its pods have addresses.
func (e *Env) Launch(ctx context.Context, spec fixtures.Workload) (*Workload, history.Moment) {
	ginkgo.GinkgoHelper()
	return e.deploy(ctx, spec, true)
}

func (e *Env) deploy(ctx context.Context, spec fixtures.Workload, launching bool) (*Workload, history.Moment) {
	ginkgo.GinkgoHelper()
	cause := e.begin(fmt.Sprintf("deploying %d replicas of %s", spec.Replicas, spec.Name))
	if spec.Guest = !e.Cluster.Offers.NodeShell; spec.Guest && len(spec.Nodes) == 0 {
		spec.Nodes = e.Cluster.BackendNodeNames()
	}
	objects, err := spec.Manifest(e.Cluster.AgentImage)
	e.Require(err, "render "+spec.Name)
	e.Require(manifest.Create(ctx, e.api, objects, decoder.MutateNamespace(e.Namespace)), "create "+spec.Name)
	w := &Workload{env: e, spec: spec, told: map[string]bool{}, launching: launching}
	if spec.Linger > 0 {
		e.lingering = append(e.lingering, w)
	}
	return w, w.settle(ctx, cause, nil)
}

// Backends returns the pods as the scenario last left them, sorted by name. It does not follow the cluster: pods that
// fail of their own accord must not change what is expected.
func (w *Workload) Backends() model.Pods { return w.backends }

// RequireOn returns the backends on a node. Where the scheduler puts them is set-up, so if there are none the scenario is
// inconclusive.
func (w *Workload) RequireOn(node string) model.Pods {
	ginkgo.GinkgoHelper()
	pods := w.backends.On(node)
	if len(pods) == 0 {
		w.env.stop(fmt.Sprintf("could not place a backend of %s on %s", w.spec.Name, node))
	}
	return pods
}

// Scale changes the number of replicas. The cause takes effect when the last pod is ready, or starts to terminate;
// or, if none is left and they do not linger, when the last turns unready.
func (w *Workload) Scale(ctx context.Context, replicas int) history.Moment {
	ginkgo.GinkgoHelper()
	cause := w.env.begin(fmt.Sprintf("scaling %s to %d", w.spec.Name, replicas))
	w.patch(ctx, fmt.Appendf(nil, `{"spec": {"replicas": %d}}`, replicas))
	w.spec.Replicas = replicas
	return w.settle(ctx, cause, nil)
}

// Roll replaces the pods by a rolling update. The cause takes effect when the last old one starts to terminate.
func (w *Workload) Roll(ctx context.Context) history.Moment {
	ginkgo.GinkgoHelper()
	cause := w.env.begin("rolling " + w.spec.Name)
	w.patch(ctx, fmt.Appendf(nil, `{"spec": {"template": {"metadata": {"annotations": {"rolled": "%d"}}}}}`, cause.Began.UnixNano()))
	return w.settle(ctx, cause, w.backends)
}

func (w *Workload) patch(ctx context.Context, patch []byte) {
	ginkgo.GinkgoHelper()
	var err error
	if apps := w.env.api.AppsV1(); w.spec.Stateful {
		_, err = apps.StatefulSets(w.env.Namespace).Patch(ctx, w.spec.Name, types.MergePatchType, patch, metav1.PatchOptions{})
	} else {
		_, err = apps.Deployments(w.env.Namespace).Patch(ctx, w.spec.Name, types.MergePatchType, patch, metav1.PatchOptions{})
	}
	w.env.Require(err, "change "+w.spec.Name)
}

// Replace deletes pods. The cause takes effect when the last of their replacements is ready.
func (w *Workload) Replace(ctx context.Context, pods ...model.Pod) history.Moment {
	ginkgo.GinkgoHelper()
	cause := w.env.begin("replacing " + names(pods))
	for _, pod := range pods {
		w.env.Require(w.env.api.CoreV1().Pods(w.env.Namespace).Delete(ctx, pod.Name, metav1.DeleteOptions{}), "delete "+pod.Name)
	}
	return w.settle(ctx, cause, pods)
}

// Replaced is the condition that the workload is whole again without some pods.
func (w *Workload) Replaced(lost model.Pods) Condition {
	return Condition{"replacements are ready", func(view history.View) bool { return w.whole(view, lost) }}
}

// Adopt waits until the cluster itself has replaced some pods, and takes the new ones as backends.
func (w *Workload) Adopt(ctx context.Context, lost model.Pods) model.Pods {
	ginkgo.GinkgoHelper()
	w.settle(ctx, history.Moment{Began: history.Now()}, lost)
	return w.backends
}

// settle waits until the workload is whole without some pods, and completes the cause with when that happened.
func (w *Workload) settle(ctx context.Context, cause history.Moment, gone model.Pods) history.Moment {
	ginkgo.GinkgoHelper()
	what := fmt.Sprintf("%d ready pods of %s", w.spec.Replicas, w.spec.Name)
	err := cluster.Await(ctx, what, func(context.Context) error {
		h := w.env.recorder.Snapshot()
		at, whole := h.When(cause.Began, func(view history.View) bool { return w.whole(view, gone) })
		if !whole {
			pods := w.live(h.ViewAt(h.Ended))
			return fmt.Errorf("it has %d pods, and these are not ready: %s", len(pods), names(pods.Where(unready)))
		}
		cause.At, w.backends = at, w.live(h.ViewAt(at))
		return nil
	})
	w.env.Require(evidence.WithLastWarning(ctx, w.env.api, err, w.env.Namespace), "settle "+w.spec.Name)
	return cause
}

func (w *Workload) whole(view history.View, gone model.Pods) bool {
	// With no other backend, one that has exited is still an endpoint until kubelet reports it unready.
	if w.spec.Replicas == 0 && w.spec.Linger == 0 && len(w.pods(view).Where(ready)) > 0 {
		return false
	}
	pods := w.live(view)
	return len(pods) == w.spec.Replicas && len(pods.Without(gone...).Where(w.asTold)) == len(pods)
}

// asTold reports whether a pod is running, and is as ready as it should be.
func (w *Workload) asTold(pod model.Pod) bool {
	ready, told := w.told[pod.UID]
	if !told {
		ready = !w.spec.Standby
	}
	return len(pod.Addresses()) == len(w.env.Cluster.Families()) && (pod.Ready == ready || w.launching)
}

func (w *Workload) live(view history.View) model.Pods {
	return w.pods(view).Where(func(pod model.Pod) bool { return !pod.Terminating })
}

func (w *Workload) pods(view history.View) model.Pods {
	return view.Pods().Where(func(pod model.Pod) bool { return pod.Labels["app"] == w.spec.Name })
}

func ready(pod model.Pod) bool   { return pod.Ready }
func unready(pod model.Pod) bool { return !pod.Ready }

func names(pods model.Pods) string { return strings.Join(pods.Names(), ", ") }
