package drill

import (
	"context"
	"slices"

	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/netdrill/netdrill/fixtures"
	"github.com/netdrill/netdrill/framework/history"
)

// Isolate gives the workload a NetworkPolicy, in place of any that it has. State then has that policy.
func (w *Workload) Isolate(ctx context.Context, what string, admitted fixtures.Admitted) (history.Moment, error) {
	d := w.drill
	cause := d.Act(what)
	object := fixtures.Policy(w.spec.Name, admitted)
	object.Namespace = d.Namespace
	if err := put(ctx, d.API.NetworkingV1().NetworkPolicies(d.Namespace), object); err != nil {
		return cause, couldNot("write the NetworkPolicy of "+w.spec.Name, err)
	}
	cause.At = history.Now()
	d.policies = append(w.othersPolicies(), object)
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

func (w *Workload) othersPolicies() []*networkingv1.NetworkPolicy {
	return slices.DeleteFunc(w.drill.policies, func(p *networkingv1.NetworkPolicy) bool { return p.Name == w.spec.Name })
}
