package drill

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
)

// SetReady has a pod pass or fail its readiness check. It goes on answering either way.
// The cause takes effect when the API shows the change.
func (w *Workload) SetReady(ctx context.Context, pod model.Pod, ready bool) (history.Moment, error) {
	readiness := "unready"
	if ready {
		readiness = "ready"
	}
	return w.setReady(ctx, w.drill.Act("making "+pod.Name+" "+readiness), model.Pods{pod}, ready)
}

// SetReadyOnly leaves just some of the pods ready. It makes those ready before it makes any other unready.
func (w *Workload) SetReadyOnly(ctx context.Context, chosen model.Pods) (history.Moment, error) {
	ready := w.backends.Where(func(pod model.Pod) bool { return pod.Ready })
	cause, err := w.setReady(ctx, w.drill.Act("leaving ready only "+names(chosen)), chosen.Without(ready...), true)
	if leaving := ready.Without(chosen...); err == nil && len(leaving) > 0 {
		return w.setReady(ctx, cause, leaving, false)
	}
	return cause, err
}

// setReady completes the cause with when the API showed the last of the changes.
func (w *Workload) setReady(ctx context.Context, cause history.Moment, pods model.Pods, ready bool) (history.Moment, error) {
	for _, pod := range pods {
		err := cluster.Await(ctx, pod.Name+" to take the order", func(ctx context.Context) error {
			return w.drill.order(ctx, w.backend(pod), fmt.Sprintf("ready/%t", ready))
		})
		if err != nil {
			return cause, couldNot("reach "+pod.Name, err)
		}
	}

	var err error
	cause.At, err = w.drill.AwaitView(ctx, "the readiness of "+names(pods)+" to change", cause.Began, func(view history.View) error {
		if unchanged := pods.Without(view.Pods().Where(func(p model.Pod) bool { return p.Ready == ready })...); len(unchanged) > 0 {
			return errors.New("it has not")
		}
		return nil
	})
	if err != nil {
		return cause, couldNot("change the readiness of "+names(pods), err)
	}

	w.backends = slices.Clone(w.backends) // earlier claims hold the old ones
	for _, pod := range pods {
		w.told[pod.UID] = ready
		if i := slices.IndexFunc(w.backends, func(p model.Pod) bool { return p.UID == pod.UID }); i >= 0 {
			w.backends[i].Ready = ready
		}
	}
	return cause, nil
}
