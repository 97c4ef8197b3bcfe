// Package image provides the images of a cluster: pulled from their registries, or built from pinned Go modules and
// Debian packages where there is no registry. The agent is compiled here, unless this program carries it.
package image

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/base/cache"
	"github.com/netdrill/netdrill/internal/base/progress"
)

// Archive is an image in a file that both the engine and a node's containerd can load.
type Archive struct {
	Name string
	Path string
}

// Set is all that one cluster needs. Every name and path in it changes when its content does.
type Set struct {
	Node string // in the engine
	// NodeID tells apart the images that a profile's nodeImage has named at different times.
	NodeID     string
	CNI        Network
	Own        []Archive
	Agent      Agent
	CNIPlugins []string // programs for /opt/cni/bin that the official node image lacks
}

// ForNodes returns the images that every node must be given.
func (s Set) ForNodes() []Archive {
	return slices.Concat(s.CNI.Images, []Archive{s.Agent.Archive}, s.Own)
}

// Builder makes images, and keeps them in a cache.
type Builder struct {
	Store cache.Cache
	Log   *progress.Log
}

// Provide returns the images for a settled choice, and makes those that are not cached.
func (b Builder) Provide(ctx context.Context, choice Choice, network profile.CNI) (set Set, err error) {
	if choice.Source == Built && runtime.GOOS != "linux" {
		return set, fmt.Errorf("images can be built only on Linux, and this is %s: use official ones", runtime.GOOS)
	}
	if choice.Source == Official && choice.nodeImage == "" {
		if err := b.pullNode(ctx, choice, network); err != nil {
			return set, err
		}
	}
	set.Agent, err = b.Agent(ctx)
	if err != nil {
		return set, err
	}
	// Before the long builds, as these are what a user may have misspelt.
	set.Own, err = b.ownImages(ctx, network.Images)
	if err != nil {
		return set, err
	}
	var goals []*artifact
	set.CNI, goals, err = b.network(ctx, choice.Source, network)
	if err != nil {
		return set, err
	}
	plugins := b.bridgePlugin()
	set.CNIPlugins = []string{filepath.Join(plugins.Dir, "bridge")}
	goals = append(goals, plugins)

	switch {
	case choice.nodeImage != "":
		set.Node = choice.nodeImage
		set.NodeID, err = b.present(ctx, set.Node)
	case choice.Source == Official:
		set.Node = choice.release.officialImage()
	default:
		var node *artifact
		set.Node, node = b.builtNode(ctx, b.partsOfNode(choice))
		goals = append(goals, node)
	}
	return set, errors.Join(err, b.make(ctx, goals...))
}
