package profile

import (
	"cmp"
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/util/version"
	"sigs.k8s.io/kind/pkg/apis/config/v1alpha4"

	"github.com/netdrill/netdrill/internal/base/yamlfile"
)

// oldestKubernetes is the first minor version in clusters/releases.yaml.
const oldestKubernetes = "1.30"

// officialNodeImage matches the images that kind's authors publish, and captures the release.
var officialNodeImage = regexp.MustCompile(`^(?:docker\.io/)?kindest/node:(v\d{1,4}\.\d{1,4}\.\d{1,4})(?:@sha256:\w+)?$`)

func (k *kindConfig) takeNodes(nodes []v1alpha4.Node) error {
	if len(nodes) == 0 {
		return nil
	}
	var count Nodes
	for i, node := range nodes {
		path := yamlfile.Item("nodes", i)
		var names []string
		switch cmp.Or(node.Role, v1alpha4.ControlPlaneRole) {
		case v1alpha4.ControlPlaneRole:
			count.ControlPlanes++
			names = count.ControlPlaneNames()
		case v1alpha4.WorkerRole:
			count.Workers++
			names = count.WorkerNames()
		default:
			return k.errorf(path+".role", "role must be control-plane or worker, not %q", node.Role)
		}
		if err := k.takeNode(path, names[len(names)-1], node); err != nil {
			return err
		}
	}
	if count.ControlPlanes == 0 {
		return k.errorf("nodes", "nodes needs one with role: control-plane")
	}
	k.takeCount(count)
	k.takeImage(nodes)
	return nil
}

func (k *kindConfig) takeNode(path, name string, node v1alpha4.Node) error {
	first := name == string(v1alpha4.ControlPlaneRole)
	patches, err := k.takePatches(path+".", KubeadmPatches{node.KubeadmConfigPatches, node.KubeadmConfigPatchesJSON6902}, first)
	if err != nil {
		return err
	}
	taken := KindNode{Labels: node.Labels, Patches: patches}
	if !first && node.Role != v1alpha4.WorkerRole && len(node.Labels)+len(patches.Merge)+len(patches.JSON) > 0 {
		k.override(path, "the labels and patches of %s are left out: netdrill, and not kind, joins the later control planes", name)
		taken = KindNode{}
	}
	if len(node.ExtraPortMappings) > 0 {
		k.override(path+".extraPortMappings", "extraPortMappings are left out: a sealed cluster opens none of this machine's ports to its Services")
	}
	for i, mount := range node.ExtraMounts {
		taken.Files = append(taken.Files, k.takeMount(yamlfile.Item(path+".extraMounts", i), mount)...)
	}
	k.into.Kind.Nodes[name] = taken
	return nil
}

func (k *kindConfig) takeCount(count Nodes) {
	if count.Workers < minWorkers {
		k.override("nodes", "there are %d workers and not %d, as traffic must cross from one to another", minWorkers, count.Workers)
		count.Workers = minWorkers
	}
	if count.ControlPlanes%2 == 0 {
		k.override("nodes", "there are %d control planes and not %d, as etcd needs a majority when one is lost", count.ControlPlanes+1, count.ControlPlanes)
		count.ControlPlanes++
	}
	count.Zones = k.into.Nodes.Zones
	k.into.Nodes = count
	k.took("nodes", "nodes.workers", func(p Profile) any { return p.Nodes.Workers })
	k.took("nodes", "nodes.controlPlanes", func(p Profile) any { return p.Nodes.ControlPlanes })
}

// takeImage takes an official image for its release alone, so that --k8s and --images still choose.
func (k *kindConfig) takeImage(nodes []v1alpha4.Node) {
	first := slices.IndexFunc(nodes, func(node v1alpha4.Node) bool { return node.Image != "" })
	if first < 0 {
		return
	}
	image := nodes[first].Image
	for i, node := range nodes {
		if node.Image != "" && node.Image != image {
			k.override(yamlfile.Item("nodes", i)+".image", "this image is left out: a run tests one release, so every node has the same")
		}
	}
	path := yamlfile.Item("nodes", first) + ".image"
	official := officialNodeImage.FindStringSubmatch(image)
	if official == nil {
		k.into.takeKubernetes(Profile{NodeImage: image}, "")
		k.took(path, "nodeImage", func(p Profile) any { return p.NodeImage })
		return
	}
	release, err := version.ParseGeneric(official[1])
	if err != nil || release.LessThan(version.MustParseGeneric(oldestKubernetes)) {
		k.override(path, "Kubernetes is the profile's and not %s, as the oldest release that runs is %s", official[1], oldestKubernetes)
		return
	}
	k.into.Kubernetes = official[1]
	k.into.NodeImage = ""
	k.into.KubernetesBinaries = ""
	k.took(path, "kubernetes", func(p Profile) any { return p.Kubernetes })
}
