package drill

import (
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/netdrill/netdrill/fixtures"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
)

// Isolate gives the workload a NetworkPolicy, in place of any that it has. State then has that policy.
func (w *Workload) Isolate(ctx context.Context, what string, admitted fixtures.Admitted) (history.Moment, error) {
	d := w.drill
	cause := d.Act(what)
	object, meaning := fixtures.Policy(w.spec.Name, admitted)
	if err := put(ctx, d.API.NetworkingV1().NetworkPolicies(d.Namespace), object); err != nil {
		return cause, couldNot("write the NetworkPolicy of "+w.spec.Name, err)
	}
	cause.At = history.Now()
	d.policies = append(w.othersPolicies(), meaning)
	return cause, nil
}

// EndIsolation deletes the workload's NetworkPolicy.
func (w *Workload) EndIsolation(ctx context.Context) (history.Moment, error) {
	d := w.drill
	cause := d.Act("deleting the NetworkPolicy of " + w.spec.Name)
	if err := d.API.NetworkingV1().NetworkPolicies(d.Namespace).Delete(ctx, w.spec.Name, metav1.DeleteOptions{}); err != nil {
		return cause, couldNot("delete the NetworkPolicy of "+w.spec.Name, err)
	}
	cause.At = history.Now()
	d.policies = w.othersPolicies()
	return cause, nil
}

// othersPolicies returns a copy, as earlier claims hold the drill's.
func (w *Workload) othersPolicies() []model.Policy {
	return slices.DeleteFunc(slices.Clone(w.drill.policies), func(p model.Policy) bool { return p.Name == w.spec.Name })
}
