package drill

import (
	"context"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/e2e-framework/klient/decoder"

	"github.com/netdrill/netdrill/fixtures"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/internal/base/manifest"
)

// Workload is a deployed set of backends. Each change returns a cause, once the API shows that it is complete.
type Workload struct {
	drill    *Drill
	spec     fixtures.Workload
	backends model.Pods
	// told holds the readiness that SetReady has given to pods, by UID.
	told map[string]bool
	// anyReadiness means that only its pods' addresses are waited for.
	anyReadiness bool
}

// Deploy creates a workload, and waits until all its pods are running and, unless they are standbys, ready.
func (d *Drill) Deploy(ctx context.Context, spec fixtures.Workload) (*Workload, error) {
	w := d.newWorkload(spec)
	_, err := w.deploy(ctx)
	return w, err
}

// Launch creates a workload whose becoming ready is under test. The cause takes effect when all its pods have addresses.
func (d *Drill) Launch(ctx context.Context, spec fixtures.Workload) (*Workload, history.Moment, error) {
	w := d.newWorkload(spec)
	w.anyReadiness = true
	cause, err := w.deploy(ctx)
	return w, cause, err
}

// DeployManifest is Deploy for a manifest that makes one pod, with a name as its label "app".
func (d *Drill) DeployManifest(ctx context.Context, name string, objects []byte) (*Workload, error) {
	w := d.newWorkload(fixtures.Workload{Name: name, Replicas: 1})
	cause := d.Act("deploying the " + name)
	if err := manifest.Create(ctx, d.API, objects, decoder.MutateNamespace(d.Namespace)); err != nil {
		return w, couldNot("create the "+name, err)
	}
	_, err := w.settle(ctx, cause, nil)
	return w, err
}

func (d *Drill) newWorkload(spec fixtures.Workload) *Workload {
	spec.Guest = !d.Cluster.Offers.NodeShell
	switch {
	case spec.Roams && len(d.Cluster.Unprobed) > 0:
		spec.Nodes = d.Cluster.NodeNames()
	case !spec.Roams && len(spec.Nodes) == 0 && d.Cluster.MostBackendNodes > 0:
		spec.Nodes = d.Cluster.BackendNodeNames()
	}
	return &Workload{drill: d, spec: spec, told: map[string]bool{}}
}

func (w *Workload) deploy(ctx context.Context) (history.Moment, error) {
	d := w.drill
	cause := d.Act(fmt.Sprintf("deploying %d replicas of %s", w.spec.Replicas, w.spec.Name))
	var err error
	if w.spec.Stateful {
		_, err = d.API.AppsV1().StatefulSets(d.Namespace).Create(ctx, w.spec.StatefulSet(d.Cluster.AgentImage), metav1.CreateOptions{})
	} else {
		_, err = d.API.AppsV1().Deployments(d.Namespace).Create(ctx, w.spec.Deployment(d.Cluster.AgentImage), metav1.CreateOptions{})
	}
	if err != nil {
		return cause, couldNot("create "+w.spec.Name, err)
	}
	if w.spec.Linger > 0 {
		d.OnCleanUp(w.dismiss)
	}
	return w.settle(ctx, cause, nil)
}

// dismiss lets the pods that would linger go at once.
func (w *Workload) dismiss(ctx context.Context) error {
	for _, pod := range w.pods(w.drill.Recorder.Snapshot().ViewAt(history.Now())) {
		w.drill.Dismiss(ctx, w.backend(pod))
	}
	return nil
}

func (w *Workload) backend(pod model.Pod) Backend {
	return Backend{Namespace: w.drill.Namespace, Pod: pod, Port: uint16(w.spec.Port(fixtures.HTTPPort))}
}

// Name returns the workload's name, which is also its pods' label "app".
func (w *Workload) Name() string { return w.spec.Name }

// Backends returns the pods as the caller last left them, sorted by name. It does not follow the cluster: pods that
// fail of their own accord must not change what is expected.
func (w *Workload) Backends() model.Pods { return w.backends }

// Scale changes the number of replicas. The cause takes effect when the last pod is ready, or starts to terminate;
// or, if none is left and they do not linger, when the last turns unready.
func (w *Workload) Scale(ctx context.Context, replicas int) (history.Moment, error) {
	cause := w.drill.Act(fmt.Sprintf("scaling %s to %d", w.spec.Name, replicas))
	if err := w.patch(ctx, `{"spec": {"replicas": %d}}`, replicas); err != nil {
		return cause, err
	}
	w.spec.Replicas = replicas
	return w.settle(ctx, cause, nil)
}

// Roll replaces the pods by a rolling update. The cause takes effect when the last old one starts to terminate.
func (w *Workload) Roll(ctx context.Context) (history.Moment, error) {
	cause := w.drill.Act("rolling " + w.spec.Name)
	if err := w.patch(ctx, `{"spec": {"template": {"metadata": {"annotations": {"rolled": "%d"}}}}}`, cause.Began.UnixNano()); err != nil {
		return cause, err
	}
	return w.settle(ctx, cause, w.backends)
}

func (w *Workload) patch(ctx context.Context, format string, args ...any) (err error) {
	apps := w.drill.API.AppsV1()
	patch := fmt.Appendf(nil, format, args...)
	if w.spec.Stateful {
		_, err = apps.StatefulSets(w.drill.Namespace).Patch(ctx, w.spec.Name, types.MergePatchType, patch, metav1.PatchOptions{})
	} else {
		_, err = apps.Deployments(w.drill.Namespace).Patch(ctx, w.spec.Name, types.MergePatchType, patch, metav1.PatchOptions{})
	}
	return couldNot("change "+w.spec.Name, err)
}

// Replace deletes pods. The cause takes effect when the last of their replacements is ready.
func (w *Workload) Replace(ctx context.Context, pods ...model.Pod) (history.Moment, error) {
	cause := w.drill.Act("replacing " + names(pods))
	for _, pod := range pods {
		if err := w.drill.API.CoreV1().Pods(w.drill.Namespace).Delete(ctx, pod.Name, metav1.DeleteOptions{}); err != nil {
			return cause, couldNot("delete "+pod.Name, err)
		}
	}
	return w.settle(ctx, cause, pods)
}

// AwaitReplacements waits until the cluster itself has replaced some pods, and takes the new ones as backends.
func (w *Workload) AwaitReplacements(ctx context.Context, lost model.Pods) error {
	_, err := w.settle(ctx, history.Moment{Began: history.Now()}, lost)
	return err
}

// settle waits until the workload is whole without some pods, and completes the cause with when that happened.
func (w *Workload) settle(ctx context.Context, cause history.Moment, gone model.Pods) (history.Moment, error) {
	what := fmt.Sprintf("%d ready pods of %s", w.spec.Replicas, w.spec.Name)
	var err error
	cause.At, err = w.drill.AwaitView(ctx, what, cause.Began, func(view history.View) error {
		if w.Whole(view, gone) {
			return nil
		}
		pods := w.live(view)
		unready := pods.Where(func(pod model.Pod) bool { return !pod.Ready })
		return fmt.Errorf("it has %d pods, and these are not ready: %s", len(pods), names(unready))
	})
	if err != nil {
		return cause, couldNot("settle "+w.spec.Name, err)
	}
	w.backends = w.live(w.drill.Recorder.Snapshot().ViewAt(cause.At))
	return cause, nil
}

// Whole reports whether the workload has all its replicas, each as it should be, and none of some pods among them.
func (w *Workload) Whole(view history.View, gone model.Pods) bool {
	// With no other backend, one that has exited is still an endpoint until kubelet reports it unready.
	if w.spec.Replicas == 0 && w.spec.Linger == 0 && slices.ContainsFunc(w.pods(view), func(pod model.Pod) bool { return pod.Ready }) {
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
	return len(pod.Addresses()) == len(w.drill.Cluster.Families()) && (pod.Ready == ready || w.anyReadiness)
}

func (w *Workload) live(view history.View) model.Pods {
	return w.pods(view).Where(func(pod model.Pod) bool { return !pod.Terminating })
}

func (w *Workload) pods(view history.View) model.Pods {
	pods := view.Pods().Where(func(pod model.Pod) bool { return pod.Labels["app"] == w.spec.Name })
	for i := range pods {
		pods[i].Sockets = w.spec.Sockets()
	}
	return pods
}

func names(pods model.Pods) string { return strings.Join(pods.Names(), ", ") }
