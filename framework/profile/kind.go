package profile

import (
	"fmt"
	"slices"

	"sigs.k8s.io/kind/pkg/apis/config/v1alpha4"
)

// Kind is what a profile's kind config says that no key of a profile does, without all that netdrill must override.
type Kind struct {
	FeatureGates   map[string]bool
	RuntimeConfig  map[string]string
	Patches        KubeadmPatches
	Containerd     []string
	ContainerdJSON []string
	// Nodes are by name. One that netdrill adds has no entry.
	Nodes map[string]KindNode

	overrides []override
	versioned []versionedPatch
}

// KindNode is what a kind config says of one node.
type KindNode struct {
	Labels  map[string]string
	Patches KubeadmPatches
	// Files are what its extraMounts hold.
	Files []NodeFile
}

// KubeadmPatches are in the two forms that kind takes.
type KubeadmPatches struct {
	Merge []string
	JSON  []v1alpha4.PatchJSON6902
}

// override is one thing that netdrill does otherwise than a kind config says.
type override struct {
	place
	text string
}

// versionedPatch is a patch that names a version of kubeadm's API. kind applies it only to a release that uses that one.
type versionedPatch struct {
	place
	apiVersion string
}

// kubeadmV1Beta4Since is the first release for which kind writes kubeadm's configuration in v1beta4.
const kubeadmV1Beta4Since = "1.36"

// Overrides says, a line each, where the cluster will not be as the profile's kind config says, and why.
func (p Profile) Overrides() []string {
	used := kubeadmGroup + "/v1beta4"
	if p.Before(kubeadmV1Beta4Since) {
		used = kubeadmGroup + "/v1beta3"
	}
	overrides := slices.Clone(p.Kind.overrides)
	for _, patch := range p.Kind.versioned {
		if patch.apiVersion != used {
			text := fmt.Sprintf("kind passes over this patch, which is for %s, as this release uses %s", patch.apiVersion, used)
			overrides = append(overrides, override{patch.place, text})
		}
	}
	slices.SortStableFunc(overrides, func(a, b override) int { return a.line - b.line })
	lines := make([]string, len(overrides))
	for i, o := range overrides {
		lines[i] = fmt.Sprintf("%s:%d: %s", o.file, o.line, o.text)
	}
	return slices.Compact(lines)
}
