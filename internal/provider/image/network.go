package image

import (
	"context"

	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/provider/cni"
)

const (
	// officialFlannel is the release that components/flannel.mod pins.
	officialFlannel = "ghcr.io/flannel-io/flannel:v0.28.11"
	officialShell   = "busybox:1.37"
)

// Network is what a built-in CNI is installed from. It is zero for a profile's own, and for one that kind installs.
type Network struct {
	cni.BuiltIn

	Images []Archive
}

// onlyOfficial is false for a profile's own objects under one of these names, as it then brings their images too.
func onlyOfficial(c profile.CNI) bool {
	return (c.Name == profile.Kindnet || c.Name == profile.Calico) && !c.OwnObjects()
}

// network returns a CNI's images, and what is still to be made for them.
func (b Builder) network(ctx context.Context, source Source, c profile.CNI) (Network, []*artifact, error) {
	single := func(image Archive, made *artifact) (Network, []*artifact, error) {
		return Network{cni.BuiltIn{Image: image.Name}, []Archive{image}}, []*artifact{made}, nil
	}
	switch name, tools := c.Name, b.toolsRootFS(); {
	case name == profile.Flannel && source == Official:
		return single(b.officialImage(name, officialFlannel))
	case name == profile.Flannel:
		flannel := b.flannel()
		programs := map[string]string{"/opt/bin/flanneld": flannel.File("flannel")}
		return single(b.assemble(name, container{tools: tools.File(rootFSFile), programs: programs}, tools, flannel))
	case name == profile.PTP && source == Official:
		return single(b.officialImage(name, officialShell))
	case name == profile.PTP:
		return single(b.assemble(name, container{tools: tools.File(rootFSFile)}, tools))
	case name == profile.Cilium:
		network, goals := b.cilium(source)
		return network, goals, nil
	case name == profile.Calico && !c.OwnObjects():
		return b.calico(ctx, calicoManifest, calicoSHA256)
	default:
		return Network{}, nil, nil
	}
}
