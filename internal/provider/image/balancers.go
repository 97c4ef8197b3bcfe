package image

import (
	"context"
	"time"

	"github.com/netdrill/netdrill/internal/base/debian"
	"github.com/netdrill/netdrill/internal/provider/docker"
)

const (
	metalLBModule = "go.universe.tf/metallb"
	// These are the release that components/metallb.mod pins.
	officialController = "quay.io/metallb/controller:v0.16.2"
	officialSpeaker    = "quay.io/metallb/speaker:v0.16.2"

	officialHAProxy = "haproxy:3.2-alpine"
)

var metalLBManifest = moduleFiles{
	name: "metallb", what: "MetalLB's manifest", pin: "metallb", module: metalLBModule,
	paths: []string{"config/manifests/metallb-native.yaml"},
}

// MetalLB is what gives out load-balancer addresses.
type MetalLB struct {
	Controller, Speaker Archive
	// Manifest is the file that its authors install it with.
	Manifest string
}

// MetalLB returns MetalLB for a settled choice, and makes it if it is not cached.
func (b Builder) MetalLB(ctx context.Context, choice Choice) (MetalLB, error) {
	manifest := b.fetch(metalLBManifest)
	m := MetalLB{Manifest: manifest.File("metallb-native.yaml")}
	var controller, speaker *artifact
	if choice.Source == Official {
		m.Controller, controller = b.officialImage("metallb-controller", officialController)
		m.Speaker, speaker = b.officialImage("metallb-speaker", officialSpeaker)
	} else {
		programs := b.compile(program{pin: "metallb", estimate: 3 * time.Minute, packages: under(metalLBModule, "controller", "speaker")})
		part := func(name string) (Archive, *artifact) {
			return b.assemble("metallb-"+name, container{
				programs: map[string]string{"/" + name: programs.File(name)}, entrypoint: []string{"/" + name},
			}, programs)
		}
		m.Controller, controller = part("controller")
		m.Speaker, speaker = part("speaker")
	}
	return m, b.make(ctx, manifest, controller, speaker)
}

// HAProxy returns an image that has haproxy on its PATH, and sees that the engine has it too.
func (b Builder) HAProxy(ctx context.Context, choice Choice) (Archive, error) {
	archive, made := b.officialImage("haproxy", officialHAProxy)
	if choice.Source == Built {
		root := b.rootFS("haproxy", 15*time.Second, debian.RootFS{Suite: debianSuite, Variant: "extract", Packages: []string{"haproxy"}})
		archive, made = b.assemble("haproxy", container{base: root.File(rootFSFile), entrypoint: []string{"haproxy"}}, root)
	}
	if err := b.make(ctx, made); err != nil || docker.HasImage(ctx, archive.Name) {
		return archive, err
	}
	return archive, docker.Docker("load", "--input", archive.Path).Run(ctx)
}
