package harness

import (
	"context"
	"fmt"

	"github.com/onsi/ginkgo/v2"

	"github.com/netdrill/netdrill/fixtures"
	"github.com/netdrill/netdrill/framework/drill"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
)

// Workload is a deployed set of backends.
type Workload struct {
	env      *Env
	workload *drill.Workload
}

// Deploy creates a workload, and waits until all its pods are running and, unless they are standbys, ready.
func (e *Env) Deploy(ctx context.Context, spec fixtures.Workload) *Workload {
	ginkgo.GinkgoHelper()
	workload, err := e.drill.Deploy(ctx, spec)
	e.stopOn(err)
	return &Workload{e, workload}
}

// Launch creates a workload whose becoming ready is under test. The cause takes effect when all its pods have addresses.
func (e *Env) Launch(ctx context.Context, spec fixtures.Workload) (*Workload, history.Moment) {
	ginkgo.GinkgoHelper()
	workload, cause, err := e.drill.Launch(ctx, spec)
	e.stopOn(err)
	return &Workload{e, workload}, cause
}

// Backends returns the pods as the scenario last left them, sorted by name. It does not follow the cluster: pods that
// fail of their own accord must not change what is expected.
func (w *Workload) Backends() model.Pods { return w.workload.Backends() }

// RequireOn returns the backends on a node. Where the scheduler puts them is set-up, so if there are none the scenario is
// inconclusive.
func (w *Workload) RequireOn(node string) model.Pods {
	ginkgo.GinkgoHelper()
	pods := w.Backends().On(node)
	if len(pods) == 0 {
		w.env.stopOn(fmt.Errorf("could not place a backend of %s on %s", w.workload.Name(), node))
	}
	return pods
}

// Scale changes the number of replicas. The cause takes effect when the last pod is ready, or starts to terminate;
// or, if none is left and they do not linger, when the last turns unready.
func (w *Workload) Scale(ctx context.Context, replicas int) history.Moment {
	ginkgo.GinkgoHelper()
	return w.env.caused(w.workload.Scale(ctx, replicas))
}

// Roll replaces the pods by a rolling update. The cause takes effect when the last old one starts to terminate.
func (w *Workload) Roll(ctx context.Context) history.Moment {
	ginkgo.GinkgoHelper()
	return w.env.caused(w.workload.Roll(ctx))
}

// Replace deletes pods. The cause takes effect when the last of their replacements is ready.
func (w *Workload) Replace(ctx context.Context, pods ...model.Pod) history.Moment {
	ginkgo.GinkgoHelper()
	return w.env.caused(w.workload.Replace(ctx, pods...))
}

// SetReadyOnly leaves just some of the pods ready. It makes those ready before it makes any other unready.
func (w *Workload) SetReadyOnly(ctx context.Context, chosen model.Pods) history.Moment {
	ginkgo.GinkgoHelper()
	return w.env.caused(w.workload.SetReadyOnly(ctx, chosen))
}

// SetReady has a pod pass or fail its readiness check. It goes on answering either way.
// The cause takes effect when the API shows the change.
func (w *Workload) SetReady(ctx context.Context, pod model.Pod, ready bool) history.Moment {
	ginkgo.GinkgoHelper()
	return w.env.caused(w.workload.SetReady(ctx, pod, ready))
}

// Isolate gives the workload a NetworkPolicy, in place of any that it has. what says how, as in "denying all". The
// scenario must need profile.NetworkPolicies, and its claims must name the pods that are clients too.
func (w *Workload) Isolate(ctx context.Context, what string, admitted fixtures.Admitted) history.Moment {
	ginkgo.GinkgoHelper()
	return w.env.caused(w.workload.Isolate(ctx, what, admitted))
}

// EndIsolation deletes that policy.
func (w *Workload) EndIsolation(ctx context.Context) history.Moment {
	ginkgo.GinkgoHelper()
	return w.env.caused(w.workload.EndIsolation(ctx))
}

// Budget gives the workload a disruption budget, under which one pod at a time may be evicted.
func (w *Workload) Budget(ctx context.Context) {
	ginkgo.GinkgoHelper()
	w.env.stopOn(w.workload.Budget(ctx))
}

// Drain closes a node, evicts the workload's pods from it, and opens it again. The scenario must be Serial. The cause takes
// effect when the last of their replacements is ready.
func (w *Workload) Drain(ctx context.Context, node string) history.Moment {
	ginkgo.GinkgoHelper()
	return w.env.caused(w.workload.Drain(ctx, node))
}

// Replaced is the condition that the workload is whole again without some pods.
func (w *Workload) Replaced(lost model.Pods) Condition {
	return Condition{"replacements are ready", func(view history.View) bool { return w.workload.Whole(view, lost) }}
}

// Adopt waits until the cluster itself has replaced some pods, and takes the new ones as backends.
func (w *Workload) Adopt(ctx context.Context, lost model.Pods) model.Pods {
	ginkgo.GinkgoHelper()
	w.env.stopOn(w.workload.AwaitReplacements(ctx, lost))
	return w.Backends()
}
