package replay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/kube"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/internal/script"
)

// Controllers make and name a workload's pods, and the world says which backends it should have. This file pairs the two.
// A new pod's gate is opened only here, so none becomes ready while traffic is being judged without it.

func (p *play) awaitWorkloads(ctx context.Context) error {
	maps.DeleteFunc(p.pods, func(name script.Ref, _ model.Pod) bool { _, wanted := p.world.Backends[name]; return !wanted })
	if len(p.world.Workloads) == 0 {
		return nil
	}
	err := cluster.AwaitUpTo(ctx, cluster.SetupTimeout+time.Duration(len(p.world.Backends))*time.Second, "the workloads' pods", func(ctx context.Context) error {
		pods, err := p.workloadPods(ctx)
		if err != nil {
			return err
		}
		for _, name := range script.Sorted(p.world.Workloads) {
			w := p.world.Workloads[name]
			spare := p.pair(w, pods[name])
			err = cmp.Or(err, p.setGates(ctx, w, pods[name], spare), p.unsettled(w, pods[name], spare))
		}
		return err
	})
	p.reapplied = false
	return kube.WithLastWarning(ctx, p.api, err, slices.Collect(maps.Values(p.namespaces))...)
}

// pair gives each of a workload's backends a pod, if one fits, and returns the pods that are left over.
func (p *play) pair(w script.Workload, pods []*corev1.Pod) (spare []*corev1.Pod) {
	spare = slices.Clone(pods)
	take := func(name script.Ref, wanted func(*corev1.Pod) bool) (taken *corev1.Pod) {
		if i := slices.IndexFunc(spare, func(pod *corev1.Pod) bool { return fits(w, p.world.Backends[name], pod) && wanted(pod) }); i >= 0 {
			taken = spare[i]
			spare = slices.Delete(spare, i, i+1)
		}
		return taken
	}
	var vacant []script.Ref
	for _, name := range p.world.Members(w.Name) {
		if take(name, func(pod *corev1.Pod) bool { return string(pod.UID) == p.pods[name].UID }) == nil {
			delete(p.pods, name)
			vacant = append(vacant, name)
		}
	}
	for _, name := range vacant {
		if pod := take(name, func(*corev1.Pod) bool { return awaitsPod(p.world.Backends[name]) }); pod != nil {
			p.pods[name] = kube.Pod(pod)
		}
	}
	return spare
}

func awaitsPod(b script.Backend) bool { return !b.Terminating && !b.Failed }

// fits reports whether a pod can be a backend. One that has ended, or is ending, can only if the script asked for that.
func fits(w script.Workload, b script.Backend, pod *corev1.Pod) bool {
	placed := pod.Spec.NodeName != "" && (b.Node == "" || b.Node == pod.Spec.NodeName)
	named := w.Kind != script.StatefulSet || pod.Name == b.Ref().Name
	alive := (pod.DeletionTimestamp == nil || b.Terminating) && (!kube.Pod(pod).Ended || b.Failed)
	return placed && named && alive && pod.Annotations[revisionAnnotation] == strconv.Itoa(b.Revision)
}

// setGates gives each paired pod its backend's readiness. A new one that is spare is ready, so that a roll-out goes on.
func (p *play) setGates(ctx context.Context, w script.Workload, pods, spare []*corev1.Pod) error {
	ready := map[string]bool{}
	for _, name := range p.world.Members(w.Name) {
		ready[p.pods[name].UID] = p.world.Backends[name].Ready
	}
	for _, pod := range pods {
		gate := conditionOf(pod, readinessGate).Status
		wanted := ready[string(pod.UID)]
		if slices.Contains(spare, pod) {
			wanted = gate != corev1.ConditionFalse
		}
		if pod.Spec.NodeName == "" || pod.DeletionTimestamp != nil || kube.Pod(pod).Ended || wanted == (gate == corev1.ConditionTrue) {
			continue
		}
		if err := p.setGate(ctx, pod.Namespace, pod.Name, wanted); err != nil {
			return err
		}
	}
	return nil
}

// unsettled says what a workload's controller, the scheduler or kubelet has yet to do.
func (p *play) unsettled(w script.Workload, pods, spare []*corev1.Pod) error {
	var noNode []string
	keptPlaces := 0
	for _, pod := range pods {
		scheduled := conditionOf(pod, corev1.PodScheduled)
		switch isSpare := slices.Contains(spare, pod); {
		case scheduled.Reason == corev1.PodReasonUnschedulable:
			noNode = append(noNode, scheduled.Message)
		case p.broken(pod.Spec.NodeName):
			if isSpare && w.KeepsPlaces() {
				keptPlaces++
			}
		case isSpare && kube.Pod(pod).Ended && w.Kind == script.Pod:
			return cluster.Hopeless(fmt.Errorf("%s has ended: %s", pod.Name, pod.Status.Message))
		case isSpare && !kube.Pod(pod).Ended:
			return fmt.Errorf("%s is still there, or has no node yet", pod.Name)
		case pod.DeletionTimestamp == nil && !kube.Pod(pod).Ended && conditionOf(pod, corev1.ContainersReady).Status != corev1.ConditionTrue:
			return fmt.Errorf("%s is not running: %s", pod.Name, kube.WhyNotStarted(*pod))
		}
	}
	vacant := slices.DeleteFunc(p.world.Members(w.Name), func(name script.Ref) bool {
		_, paired := p.pods[name]
		return paired || !awaitsPod(p.world.Backends[name]) || p.broken(p.world.Backends[name].Node)
	})
	if w.Kind != script.Pod && len(vacant) > len(noNode)+keptPlaces { // nothing replaces a Pod that was evicted
		return fmt.Errorf("%s has no pod", vacant[0])
	}
	return p.acceptUnplaced(w.Name, noNode)
}

// schedulerBackOff outlasts the longest that the scheduler waits before it tries a pod again.
const schedulerBackOff = 11 * time.Second

// unplaced is why some of a workload's pods have no node, and since when nothing else has been awaited.
type unplaced struct {
	reasons []string
	since   time.Time
}

// acceptUnplaced gives up on pods only once the scheduler has tried them again, as what kept them out may just have gone.
func (p *play) acceptUnplaced(name script.Ref, reasons []string) error {
	if len(reasons) == 0 {
		delete(p.unplaced, name)
		return nil
	}
	p.unplaced[name] = unplaced{reasons, cmp.Or(p.unplaced[name].since, time.Now())}
	if time.Since(p.unplaced[name].since) < schedulerBackOff {
		return errors.New(reasons[0])
	}
	return nil
}

// noteUnplaced lists the pods for which a step has found no node.
func (p *play) noteUnplaced() {
	for _, name := range script.Sorted(p.world.Workloads) {
		if reasons := p.unplaced[name].reasons; len(reasons) > 0 {
			p.unchecked.Add(script.Unjudged, fmt.Sprintf("%d of the pods of %s, at step %d", len(reasons), name, p.number), "no node could take them: "+reasons[0])
		}
	}
	clear(p.unplaced)
}
