package script

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/netdrill/netdrill/framework/fault"
)

// usualToleration, in seconds, is what an API server gives each pod for a lost node, unless it is set otherwise.
const usualToleration = 300

// place keeps where a pod asks to run, as far as this cluster's nodes can meet that.
func (r *reader) place(of Ref, spec *corev1.PodSpec) {
	spec.Tolerations = slices.DeleteFunc(spec.Tolerations, func(t corev1.Toleration) bool { // so that it gets this cluster's
		return (t.Key == corev1.TaintNodeNotReady || t.Key == corev1.TaintNodeUnreachable) && orZero(t.TolerationSeconds) == usualToleration
	})
	if spec.NodeName != "" {
		spec.NodeName = r.standInForNode(spec.NodeName)
	}
	if named := spec.NodeSelector[corev1.LabelHostname]; named != "" {
		spec.NodeSelector[corev1.LabelHostname] = r.standInForNode(named)
	}
	if len(r.world.nodesFor(*spec)) == 0 {
		r.note(Replaced, "the nodes that the pods of "+of.String()+" ask for", "none here has those labels, so they may run on any")
		spec.NodeSelector = nil
		if spec.Affinity != nil {
			spec.Affinity.NodeAffinity = nil
		}
	}

	lacked := func(key string) bool {
		if r.world.anyNodeHas(key) {
			return false
		}
		r.note(Replaced, "the placing of "+of.String()+" by "+key, "no node here has that label")
		return true
	}
	spec.TopologySpreadConstraints = slices.DeleteFunc(spec.TopologySpreadConstraints, func(c corev1.TopologySpreadConstraint) bool { return lacked(c.TopologyKey) })
	if near := orZero(spec.Affinity).PodAffinity; near != nil {
		near.RequiredDuringSchedulingIgnoredDuringExecution = slices.DeleteFunc(near.RequiredDuringSchedulingIgnoredDuringExecution,
			func(term corev1.PodAffinityTerm) bool { return lacked(term.TopologyKey) })
	}
}

// standInForNode returns the node that a name means here. Each of another cluster's gets the next worker.
func (r *reader) standInForNode(name string) string {
	if r.world.checkNode(name) == nil {
		return name
	}
	if r.standInNodes[name] == "" {
		workers := r.world.profile.Nodes.WorkerNames()
		r.standInNodes[name] = workers[len(r.standInNodes)%len(workers)]
		r.note(Replaced, "the node "+name, r.standInNodes[name]+" stands in for it")
	}
	return r.standInNodes[name]
}

// nextWorker spreads single backends over the workers that can start one.
func (r *reader) nextWorker() string {
	workers := r.world.profile.Nodes.WorkerNames()
	if able := slices.DeleteFunc(slices.Clone(workers), func(node string) bool { return r.world.Gravest(node).Reach() >= fault.ItsPods }); len(able) > 0 {
		workers = able
	}
	return workers[len(r.world.Backends)%len(workers)]
}
