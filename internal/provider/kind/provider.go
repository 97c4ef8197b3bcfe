// Package kind boots sealed kind clusters and removes them again.
package kind

import (
	"context"
	"os"

	"al.essio.dev/pkg/shellescape"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/base/cache"
	"github.com/netdrill/netdrill/internal/base/progress"
	"github.com/netdrill/netdrill/internal/provider"
	"github.com/netdrill/netdrill/internal/provider/cni"
	"github.com/netdrill/netdrill/internal/provider/docker"
	"github.com/netdrill/netdrill/internal/provider/environment"
	"github.com/netdrill/netdrill/internal/provider/health"
	"github.com/netdrill/netdrill/internal/provider/image"
)

// Name is this provider's.
const Name provider.Name = "kind"

func offers(engine docker.Engine) cluster.Offers {
	sharedKernel := !engine.OwnKernel
	_, noSCTP := os.Stat("/proc/net/sctp") // opening a socket would load the module, which no profile needs
	return cluster.Offers{
		NodeShell: true, OutsideHost: true, NodePorts: true, LoadBalancers: true, Dedicated: true,
		SharedClock: sharedKernel, SharedProcessors: sharedKernel, SCTP: sharedKernel && noSCTP == nil,
	}
}

// Options are the user's choice of a cluster, beside its profile.
type Options struct {
	// Reference is the profile as the user named it.
	Reference string
	// Kubernetes is empty for the profile's version.
	Kubernetes string
	Images     string
	Keep       bool
}

// Provider boots a cluster, or reuses one that was kept.
type Provider struct {
	options Options
	profile profile.Profile
	images  image.Choice
	log     *progress.Log
	engine  docker.Engine
	builder image.Builder
	slot    *Slot
	// spec is set once the images have been made.
	spec Spec
	// cluster is set once anything of it may exist.
	cluster *cluster.Cluster
}

var _ provider.Provider = (*Provider)(nil)

// New finds each mistake in the choice of a cluster that can be found without an engine.
func New(p profile.Profile, options Options) (*Provider, error) {
	images, err := image.Choose(p, options.Kubernetes, options.Images)
	if err != nil {
		return nil, err
	}
	p.Kubernetes = images.Version()
	if _, err := image.NameOf(p.KubeProxy.Image); err != nil {
		return nil, err
	}
	if err := findKubeProxy(p, nil); err != nil && !p.CNI.OwnObjects() {
		return nil, err
	}
	if network := p.CNI; network.OwnObjects() { // now, and not after its images have been built
		var builtIn cni.BuiltIn
		if network.BuiltIn() {
			builtIn = cni.BuiltIn{Image: network.Name, OperatorImage: network.Name}
		}
		if _, err := renderCNI(p, builtIn); err != nil {
			return nil, err
		}
	}
	return &Provider{options: options, profile: p, images: images}, nil
}

// Describe returns a cluster that offers everything.
func (p *Provider) Describe() provider.Description {
	return provider.Description{
		Provider:    Name,
		Profile:     p.profile,
		Offers:      offers(p.engine),
		Cores:       p.engine.Cores,
		MemoryBytes: p.engine.MemoryBytes,
		Images:      string(p.images.Source),
		Flags: []provider.Flag{
			{Name: "profile", Value: p.options.Reference},
			{Name: "k8s", Value: p.profile.Kubernetes},
			{Name: "images", Value: string(p.images.Source)},
		},
		Environment: map[string]string{"cni": environment.Assumed(p.profile.CNI.Name)},
	}
}

// Prepare finds or starts the engine, settles where the images come from, and takes the cluster's slot.
func (p *Provider) Prepare(ctx context.Context, log *progress.Log, abort func(error)) error {
	store, err := cache.Open()
	if err != nil {
		return err
	}
	if err := docker.Ensure(ctx, log, store); err != nil {
		return err
	}
	p.engine, err = docker.Describe(ctx)
	if err != nil {
		return err
	}
	p.log = log
	p.builder = image.Builder{Store: store, Log: log}
	p.images, err = p.builder.Settle(ctx, p.images)
	if err != nil {
		return err
	}
	p.profile.Kubernetes = p.images.Version()
	for _, override := range p.profile.Overrides() {
		log.Printf("%s", override)
	}
	p.slot, err = Acquire(ctx, store, p.profile.Name, p.profile.Kubernetes)
	if err != nil {
		return err
	}
	p.slot.Keep = p.options.Keep
	go func() {
		if err := docker.Watch(ctx); err != nil {
			abort(lost(err))
		}
	}()
	return nil
}

func lost(cause error) error {
	return provider.LostError{Cause: cause, Advice: "`netdrill clean` removes what is left of the cluster"}
}

// ProveHealthy is the readiness gate.
func (p *Provider) ProveHealthy(ctx context.Context) error { return health.Prove(ctx, p.cluster) }

// Failed keeps later runs from replacing a kept cluster, unless the engine is what failed.
func (p *Provider) Failed(ctx context.Context) error {
	if err := docker.Lost(ctx); err != nil {
		return lost(err)
	}
	if !p.slot.Keep {
		return nil
	}
	return p.slot.recordFailure()
}

// Release removes the cluster, unless it is to be kept.
func (p *Provider) Release(ctx context.Context) error {
	switch {
	case p.cluster == nil:
		return nil
	case p.slot.Keep:
		p.log.Printf("keeping the cluster until `netdrill clean` or `make clean`: export KUBECONFIG=%s", shellescape.Quote(p.cluster.Kubeconfig))
		return nil
	default:
		return p.log.Step("remove the cluster", func() error { return p.slot.Remove(ctx) })
	}
}

// Close gives up the slot.
func (p *Provider) Close() { p.slot.Release() }
