// Package image provides the images of a cluster: pulled from their registries, or built from pinned Go modules and
// Debian packages where there is no registry. The two differ only in the node image and the CNI daemon's.
package image

import (
	"context"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/cache"
	"github.com/netdrill/netdrill/internal/engine"
	"github.com/netdrill/netdrill/internal/progress"
)

const registryTimeout = 10 * time.Second

// Archive is an image in a file that both the engine and a node's containerd can load.
type Archive struct {
	Name string
	Path string
}

// Set is all that one cluster needs. Every name and path in it changes when its content does.
type Set struct {
	Node       string  // in the engine
	CNI        Archive // of a built-in CNI, or else zero
	Own        []Archive
	Agent      Agent
	CNIPlugins []string // programs for /opt/cni/bin that the official node image lacks
}

// ForNodes returns the images that every node must be given.
func (s Set) ForNodes() []Archive {
	return slices.DeleteFunc(slices.Concat([]Archive{s.CNI, s.Agent.Archive}, s.Own), func(a Archive) bool { return a == Archive{} })
}

// Builder makes images, and keeps them in a cache.
type Builder struct {
	Store cache.Cache
	Log   *progress.Log
}

// Settle turns Auto into Official or Built. It prefers what is already here, and asks a registry only if nothing is.
func (b Builder) Settle(ctx context.Context, choice Choice) Choice {
	if choice.Source != Auto {
		return choice
	}
	official := choice.release.OfficialImage
	switch {
	case engine.HasImage(ctx, official):
		choice.Source = Official
	case b.kubernetes(choice.release).Exists():
		choice.Source = Built
	case reachable(ctx, official) && reachable(ctx, officialFlannel):
		choice.Source = Official
	default:
		b.Log.Printf("no image registry is reachable, so the images are built here")
		choice.Source = Built
	}
	return choice
}

func reachable(ctx context.Context, image string) bool {
	ctx, cancel := context.WithTimeout(ctx, registryTimeout)
	defer cancel()
	return engine.Docker("manifest", "inspect", image).Run(ctx) == nil
}

// Provide returns the images for a settled choice, and makes those that are not cached.
func (b Builder) Provide(ctx context.Context, choice Choice, network profile.CNI) (Set, error) {
	if choice.Source == Built && runtime.GOOS != "linux" {
		return Set{}, fmt.Errorf("images can be built only on Linux, and this is %s: use official ones", runtime.GOOS)
	}
	agent, err := b.Agent(ctx)
	if err != nil {
		return Set{}, err
	}
	set := Set{Agent: agent}
	// Before the long builds, as these are what a user may have misspelt.
	if set.Own, err = b.ownImages(ctx, network.Images); err != nil {
		return Set{}, err
	}
	var node, cni *artifact
	if choice.Source == Official {
		set.Node, node = b.officialNode(ctx, choice.release)
		set.CNI, cni = b.officialImage("flannel", officialFlannel)
	} else {
		set.Node, node = b.builtNode(ctx, choice.release)
		set.CNI, cni = b.builtFlannel()
	}
	plugins := b.cniPlugins()
	set.CNIPlugins = []string{filepath.Join(plugins.Dir, "bridge")}
	if !network.BuiltIn() {
		set.CNI = Archive{}
		return set, b.make(ctx, node, plugins)
	}
	return set, b.make(ctx, node, cni, plugins)
}
