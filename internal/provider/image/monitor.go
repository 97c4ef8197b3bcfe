package image

import (
	"context"
	"fmt"
	"runtime"
	"slices"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"github.com/netdrill/netdrill/internal/base/spelling"
)

// Architectures returns those of the nodes for which there are images.
func Architectures() []string { return []string{"amd64", "arm64"} }

// CheckArchitectures refuses any other.
func CheckArchitectures(architectures []string) error {
	for _, architecture := range architectures {
		if !slices.Contains(Architectures(), architecture) {
			return fmt.Errorf("there is no image for the architecture %q; %s", architecture, spelling.Hint(architecture, Architectures()))
		}
	}
	return nil
}

// Monitor makes the image for a cluster of the user's own. It has the agent and the monitor's controller.
func (b Builder) Monitor(ctx context.Context, architecture string) (Archive, error) {
	c := container{architecture: architecture, programs: map[string]string{}, entrypoint: []string{"/agent"}}
	var inputs []*artifact
	for _, p := range []ownProgram{agentProgram, controllerProgram} {
		compiled := b.own(p, architecture)
		c.programs["/"+p.name()] = compiled.File(p.name())
		inputs = append(inputs, compiled)
	}
	archive, assembled := b.assemble("agent", c, inputs...)
	return archive, b.make(ctx, assembled)
}

// Push puts images, one for each architecture, in a registry under one tag, with Docker's credentials. It returns their
// name with its digest.
func Push(ctx context.Context, tag name.Tag, archives []Archive) (string, error) {
	index := mutate.IndexMediaType(empty.Index, types.DockerManifestList)
	for _, archive := range archives {
		image, err := tarball.ImageFromPath(archive.Path, nil)
		if err != nil {
			return "", err
		}
		config, err := image.ConfigFile()
		if err != nil {
			return "", err
		}
		index = mutate.AppendManifests(index, mutate.IndexAddendum{Add: image, Descriptor: v1.Descriptor{Platform: config.Platform()}})
	}
	digest, err := index.Digest()
	if err != nil {
		return "", err
	}
	if err := remote.WriteIndex(tag, index, remote.WithContext(ctx), remote.WithAuthFromKeychain(authn.DefaultKeychain)); err != nil {
		return "", fmt.Errorf("push to %s: %w", tag.Context(), err)
	}
	return tag.Name() + "@" + digest.String(), nil
}

// Controller returns the monitor's controller, as a program for Linux on this machine's architecture.
func (b Builder) Controller(ctx context.Context) (string, error) {
	compiled := b.own(controllerProgram, runtime.GOARCH)
	return compiled.File(controllerProgram.name()), b.make(ctx, compiled)
}

// APIServer is the programs of a control plane that only stores objects.
type APIServer struct{ Server, Etcd string }

// APIServer returns those that a built node has, for measuring the controller without a cluster.
func (b Builder) APIServer(ctx context.Context, choice Choice) (APIServer, error) {
	kubernetes, etcd := b.kubernetes(choice), b.etcd(choice.release)
	return APIServer{Server: kubernetes.File("kube-apiserver"), Etcd: etcd.File("server")}, b.make(ctx, kubernetes, etcd)
}
