package script

import (
	"fmt"
	"maps"
	"runtime"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/klog/v2"

	"github.com/netdrill/netdrill/framework/profile"
)

// controlPlaneRole is both the label and the taint that kubeadm gives a control plane.
const controlPlaneRole = "node-role.kubernetes.io/control-plane"

// nodeLabels returns those that a profile's nodes have when they have booted.
func nodeLabels(p profile.Profile) map[string]map[string]string {
	all := map[string]map[string]string{}
	for _, node := range p.Nodes.Names() {
		all[node] = map[string]string{
			corev1.LabelHostname: node, corev1.LabelTopologyZone: p.ZoneOf(node),
			corev1.LabelOSStable: "linux", corev1.LabelArchStable: runtime.GOARCH,
		}
		maps.Copy(all[node], p.Kind.Nodes[node].Labels)
	}
	for _, node := range p.Nodes.ControlPlaneNames() {
		all[node][controlPlaneRole] = ""
	}
	return all
}

// Zone returns a node's, or "" if it has none.
func (w *World) Zone(node string) string { return w.nodeLabels[node][corev1.LabelTopologyZone] }

func (a LabelNode) change(w *World) error {
	if err := w.checkNode(a.Node); err != nil {
		return err
	}
	for _, key := range []string{corev1.LabelHostname, corev1.LabelOSStable, corev1.LabelArchStable, controlPlaneRole} {
		if _, changes := a.Labels[key]; changes {
			return fmt.Errorf("the label %s cannot change, as the cluster's own pods depend on it", key)
		}
	}
	changed := a.Labels.Of(w.nodeLabels[a.Node])
	if err := first(metavalidation.ValidateLabels(changed, field.NewPath("labels"))); err != nil {
		return err
	}
	w.nodeLabels[a.Node] = changed
	return nil
}

// nodesFor returns those that a pod may run on, by their names, labels and taints.
func (w *World) nodesFor(spec corev1.PodSpec) []string {
	required := nodeaffinity.GetRequiredNodeAffinity(&corev1.Pod{Spec: spec})
	tolerated := spec.NodeName != "" || slices.ContainsFunc(spec.Tolerations, func(t corev1.Toleration) bool {
		return t.ToleratesTaint(klog.Background(), &corev1.Taint{Key: controlPlaneRole, Effect: corev1.TaintEffectNoSchedule}, false)
	})
	return slices.DeleteFunc(w.profile.Nodes.Names(), func(node string) bool {
		_, tainted := w.nodeLabels[node][controlPlaneRole]
		matches, err := required.Match(&corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: node, Labels: w.nodeLabels[node]}})
		return err != nil || !matches || tainted && !tolerated || spec.NodeName != "" && spec.NodeName != node
	})
}

// anyNodeHas reports whether a label's key is one that pods can be spread by.
func (w *World) anyNodeHas(key string) bool {
	return slices.ContainsFunc(w.profile.Nodes.Names(), func(node string) bool { _, has := w.nodeLabels[node][key]; return has })
}
