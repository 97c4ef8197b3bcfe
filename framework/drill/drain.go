package drill

import (
	"context"
	"errors"
	"fmt"

	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/history"
)

// Budget gives the workload a disruption budget, under which one pod at a time may be evicted.
func (w *Workload) Budget(ctx context.Context) error {
	budget := &policyv1.PodDisruptionBudget{
		ObjectMeta: metav1.ObjectMeta{Name: w.spec.Name},
		Spec: policyv1.PodDisruptionBudgetSpec{
			Selector:       &metav1.LabelSelector{MatchLabels: map[string]string{"app": w.spec.Name}},
			MaxUnavailable: new(intstr.FromInt32(1)),
		},
	}
	_, err := w.drill.API.PolicyV1().PodDisruptionBudgets(w.drill.Namespace).Create(ctx, budget, metav1.CreateOptions{})
	return couldNot("create a disruption budget", err)
}

// Drain does to the workload's pods on a node what kubectl's drain would, and then opens the node again. The cause takes
// effect when the last of their replacements is ready.
func (w *Workload) Drain(ctx context.Context, node string) (history.Moment, error) {
	d := w.drill
	if !d.Cluster.Offers.Dedicated {
		return history.Moment{}, errors.New("no node of a cluster that others use may be drained")
	}
	cause := d.Act("draining " + node)
	d.OnCleanUp(func(ctx context.Context) error { return d.cordon(ctx, node, false) })
	if err := d.cordon(ctx, node, true); err != nil {
		return cause, err
	}
	evicted := w.backends.On(node)
	for _, pod := range evicted {
		eviction := &policyv1.Eviction{ObjectMeta: metav1.ObjectMeta{Name: pod.Name, Namespace: d.Namespace}}
		err := cluster.Await(ctx, "the budget to allow it", func(ctx context.Context) error {
			// The client's own way would wait ten seconds after each refusal.
			return d.API.CoreV1().RESTClient().Post().Namespace(d.Namespace).Resource("pods").Name(pod.Name).SubResource("eviction").
				MaxRetries(0).Body(eviction).Do(ctx).Error()
		})
		if err != nil {
			return cause, couldNot("evict "+pod.Name, err)
		}
	}
	cause, err := w.settle(ctx, cause, evicted)
	if err != nil {
		return cause, err
	}
	return cause, d.cordon(ctx, node, false)
}

func (d *Drill) cordon(ctx context.Context, node string, closed bool) error {
	patch := fmt.Appendf(nil, `{"spec": {"unschedulable": %t}}`, closed)
	_, err := d.API.CoreV1().Nodes().Patch(ctx, node, types.MergePatchType, patch, metav1.PatchOptions{})
	return couldNot("set whether "+node+" takes pods", err)
}
