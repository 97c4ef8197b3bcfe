package replay

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/drill"
	"github.com/netdrill/netdrill/framework/fault"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/kube"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/internal/script"
)

func (p *play) start(ctx context.Context, b script.Backend) error {
	namespace, err := p.namespace(ctx, b.Group.Namespace)
	if err != nil {
		return err
	}
	pod, err := p.plainPod(b)
	if err != nil {
		return err
	}
	created, err := p.api.CoreV1().Pods(namespace).Create(ctx, pod, metav1.CreateOptions{})
	if err != nil {
		return err
	}
	p.pods[b.Ref()] = kube.Pod(created)
	if !b.Ready {
		return nil
	}
	return p.setGate(ctx, namespace, created.Name, true)
}

// podOf returns the pod that a backend is. For a workload's, its controller must first have had its say.
func (p *play) podOf(ctx context.Context, name script.Ref) (model.Pod, error) {
	if _, paired := p.pods[name]; !paired || p.reapplied {
		if _, err := p.awaitBackends(ctx); err != nil {
			return model.Pod{}, err
		}
	}
	pod, exists := p.pods[name]
	if !exists {
		return pod, fmt.Errorf("%s has no pod, as that was evicted or has found no node", name)
	}
	return pod, nil
}

// attendedPod is podOf for a change that needs kubelet, once that has carried out all earlier ones.
func (p *play) attendedPod(ctx context.Context, name script.Ref) (model.Pod, error) {
	if _, err := p.awaitBackends(ctx); err != nil {
		return model.Pod{}, err
	}
	pod, err := p.podOf(ctx, name)
	if err == nil && p.broken(pod.Node) {
		return pod, fmt.Errorf("%s is on %s, where no backend can change until %s is healed", name, pod.Node, p.world.Gravest(pod.Node).Name)
	}
	return pod, err
}

func (p *play) setReady(ctx context.Context, name script.Ref, ready bool) error {
	if p.world.Backends[name].Terminating { // kubelet no longer heeds the gate, but still probes
		if _, err := p.attendedPod(ctx, name); err != nil {
			return err
		}
		return p.drill.SetReady(ctx, p.agents(name)[0], ready)
	}
	pod, err := p.podOf(ctx, name)
	if err != nil {
		return err
	}
	return p.setGate(ctx, p.namespaces[name.Namespace], pod.Name, ready)
}

func (p *play) setGate(ctx context.Context, namespace, pod string, open bool) error {
	status := corev1.ConditionFalse
	if open {
		status = corev1.ConditionTrue
	}
	patch := fmt.Appendf(nil, `{"status": {"conditions": [{"type": %q, "status": %q}]}}`, readinessGate, status)
	_, err := p.api.CoreV1().Pods(namespace).Patch(ctx, pod, types.StrategicMergePatchType, patch, metav1.PatchOptions{}, "status")
	return err
}

func (p *play) terminate(ctx context.Context, name script.Ref) error {
	pod, err := p.attendedPod(ctx, name)
	if err != nil {
		return err
	}
	if backend := p.world.Backends[name]; p.probed[backend.Group] && !backend.Ready {
		if err := p.keepUnreadyByProbe(ctx, name); err != nil {
			return err
		}
	}
	return p.api.CoreV1().Pods(p.namespaces[name.Namespace]).Delete(ctx, pod.Name, *metav1.NewDeleteOptions(int64(linger.Seconds())))
}

// keepUnreadyByProbe opens an unready backend's gate, so that it can become ready while it terminates.
func (p *play) keepUnreadyByProbe(ctx context.Context, name script.Ref) error {
	agent := p.agents(name)[0]
	pods := p.api.CoreV1().Pods(agent.Namespace)
	err := cluster.Await(ctx, "the probe of "+name.String()+" to fail", func(ctx context.Context) error {
		if err := p.drill.SetReady(ctx, agent, false); err != nil {
			return err
		}
		pod, err := pods.Get(ctx, agent.Pod.Name, metav1.GetOptions{})
		if err == nil && conditionOf(pod, corev1.ContainersReady).Status == corev1.ConditionTrue {
			return errors.New("its containers are ready")
		}
		return err
	})
	if err != nil {
		return err
	}
	return p.setGate(ctx, agent.Namespace, agent.Pod.Name, true)
}

func conditionOf(pod *corev1.Pod, kind corev1.PodConditionType) corev1.PodCondition {
	if i := slices.IndexFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool { return c.Type == kind }); i >= 0 {
		return pod.Status.Conditions[i]
	}
	return corev1.PodCondition{}
}

func (p *play) remove(ctx context.Context, name script.Ref) error {
	pod, err := p.podOf(ctx, name)
	if err != nil {
		return err
	}
	if err := p.api.CoreV1().Pods(p.namespaces[name.Namespace]).Delete(ctx, pod.Name, *metav1.NewDeleteOptions(0)); err != nil {
		return err
	}
	p.dismiss(ctx, name)
	if !pod.Ended {
		p.removed[name] = pod
	}
	delete(p.pods, name)
	return nil
}

// fail gives a pod a deadline that has passed, for which kubelet ends it at once. An eviction would take up to a minute.
func (p *play) fail(ctx context.Context, name script.Ref) error {
	pod, err := p.attendedPod(ctx, name)
	if err != nil {
		return err
	}
	pods := p.api.CoreV1().Pods(p.namespaces[name.Namespace])
	if _, err := pods.Patch(ctx, pod.Name, types.MergePatchType, []byte(`{"spec": {"activeDeadlineSeconds": 1}}`), metav1.PatchOptions{}); err != nil {
		return err
	}
	p.removed[name] = pod
	return cluster.Await(ctx, name.String()+" to fail", func(ctx context.Context) error {
		now, err := pods.Get(ctx, pod.Name, metav1.GetOptions{})
		switch {
		case apierrors.IsNotFound(err), err == nil && string(now.UID) != pod.UID: // its controller has cleared it away
			return nil
		case err == nil && now.Status.Phase != corev1.PodFailed:
			return fmt.Errorf("it is %s", now.Status.Phase)
		default:
			return err
		}
	})
}

func (p *play) labelBackend(ctx context.Context, name script.Ref, change script.LabelChange) error {
	pod, err := p.podOf(ctx, name)
	if err != nil {
		return err
	}
	_, err = p.api.CoreV1().Pods(p.namespaces[name.Namespace]).Patch(ctx, pod.Name, types.MergePatchType, labelsPatch(change), metav1.PatchOptions{})
	if err == nil {
		pod.Labels = change.Of(pod.Labels)
		p.pods[name] = pod
	}
	return err
}

func labelsPatch(change script.LabelChange) []byte {
	patch, _ := json.Marshal(map[string]any{"metadata": map[string]any{"labels": change}}) // holds only strings
	return patch
}

// agents returns where each of a backend's containers takes orders.
func (p *play) agents(name script.Ref) (agents []drill.Backend) {
	for _, port := range p.orders[designOf(p.world.Backends[name])] {
		agents = append(agents, drill.Backend{Namespace: p.namespaces[name.Namespace], Pod: p.pods[name], Port: uint16(port)})
	}
	return agents
}

// dismiss ends a backend if it is terminating.
func (p *play) dismiss(ctx context.Context, name script.Ref) {
	if p.world.Backends[name].Terminating {
		for _, agent := range p.agents(name) {
			p.drill.Dismiss(ctx, agent)
		}
	}
}

// awaitBackends waits until the API shows each backend as the script has it, and returns since when that is so, or
// else the time of the call.
func (p *play) awaitBackends(ctx context.Context) (time.Time, error) {
	if err := p.awaitWorkloads(ctx); err != nil {
		return time.Time{}, err
	}
	at, err := p.drill.AwaitView(ctx, "the backends", history.Now(), func(view history.View) error { return p.lagging(view.Pods()) })
	if err != nil {
		return at, err
	}
	for _, shown := range p.drill.Recorder.Snapshot().ViewAt(at).Pods() {
		for name, pod := range p.pods {
			if pod.UID == shown.UID {
				p.pods[name] = shown
			}
		}
	}
	return at, nil
}

// lagging names a backend that is not yet as it should be, on a node without a fault that would explain that.
func (p *play) lagging(shown model.Pods) error {
	for name, known := range p.pods {
		backend := p.world.Backends[name]
		i := slices.IndexFunc(shown, func(pod model.Pod) bool { return pod.UID == known.UID })
		switch {
		case p.broken(known.Node), backend.Failed && (i < 0 || shown[i].Ended):
		case i < 0 || len(shown[i].Addresses()) < len(p.cluster.Families()) || shown[i].Restarts < known.Restarts:
			return fmt.Errorf("%s is not running", name)
		case backend.Failed || shown[i].Ready != backend.Ready || shown[i].Terminating != backend.Terminating:
			return fmt.Errorf("the conditions of %s have not changed", name)
		case !maps.Equal(shown[i].Labels, known.Labels):
			return fmt.Errorf("the labels of %s have not changed", name)
		}
	}
	return nil
}

// broken reports whether a fault keeps a node's pods from being counted on.
func (p *play) broken(node string) bool { return p.world.Gravest(node).Reach() >= fault.ItsPods }
