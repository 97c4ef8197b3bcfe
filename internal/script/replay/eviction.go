package replay

import (
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/fault"
	"github.com/netdrill/netdrill/internal/script"
)

// longestToleration is the longest that a script waits for an eviction, unless the profile's own is longer.
const longestToleration = time.Minute

// dueToGo returns the UIDs of the pods that Kubernetes must yet take from lost nodes, or that it has taken and a step has not seen.
func (p *play) dueToGo(ctx context.Context) (due []string, err error) {
	if len(p.world.Workloads) == 0 || !slices.ContainsFunc(p.world.Faults, func(f script.Fault) bool { return f.Reach() == fault.ItsNode }) {
		return nil, nil
	}
	pods, err := p.workloadPods(ctx)
	for name, w := range p.world.Workloads {
		for _, member := range p.world.Members(name) {
			known, paired := p.pods[member]
			if paired && !slices.ContainsFunc(pods[name], func(pod *corev1.Pod) bool {
				return string(pod.UID) == known.UID && fits(w, p.world.Backends[member], pod)
			}) {
				due = append(due, known.UID)
			}
		}
		for _, pod := range pods[name] {
			if p.mustGo(w, pod) {
				due = append(due, string(pod.UID))
			}
		}
	}
	return due, err
}

// mustGo reports whether a pod is yet to be evicted from a lost node, or to make way for its StatefulSet's next.
func (p *play) mustGo(w script.Workload, pod *corev1.Pod) bool {
	node := pod.Spec.NodeName
	if p.world.Gravest(node).Reach() != fault.ItsNode {
		return false
	}
	outOfService := slices.ContainsFunc(p.world.Faults, func(f script.Fault) bool { return f.Node == node && f.Declaration().NeedsLostNode })
	if pod.DeletionTimestamp != nil {
		return outOfService && w.Kind == script.StatefulSet
	}
	limit := max(longestToleration, p.cluster.Profile.Timings.Toleration)
	return slices.ContainsFunc(pod.Spec.Tolerations, func(t corev1.Toleration) bool {
		return t.Key == corev1.TaintNodeUnreachable && t.TolerationSeconds != nil && time.Duration(*t.TolerationSeconds)*time.Second <= limit
	})
}

// awaitEvictions waits until some pods have gone as far as they can.
func (p *play) awaitEvictions(ctx context.Context, due []string) error {
	return cluster.AwaitUpTo(ctx, cluster.SetupTimeout+p.cluster.Profile.Timings.Toleration, "the lost node's pods to be evicted", func(ctx context.Context) error {
		pods, err := p.workloadPods(ctx)
		for name, w := range p.world.Workloads {
			for _, pod := range pods[name] {
				if slices.Contains(due, string(pod.UID)) && p.mustGo(w, pod) {
					return fmt.Errorf("%s is still there", pod.Name)
				}
			}
		}
		return err
	})
}
