package run

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"al.essio.dev/pkg/shellescape"

	"github.com/netdrill/netdrill/framework/diagnosis/evidence"
	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/base/cache"
	"github.com/netdrill/netdrill/internal/provider/docker"
	"github.com/netdrill/netdrill/internal/provider/hostsetup"
	"github.com/netdrill/netdrill/internal/provider/image"
	"github.com/netdrill/netdrill/internal/provider/kind"
	"github.com/netdrill/netdrill/internal/report"
)

// reserve does all that may refuse a run of netdrill's own cluster outright.
func (r *run) reserve(ctx context.Context) error {
	store, err := cache.Open()
	if err != nil {
		return err
	}
	if err := docker.Ensure(ctx, r.log, store); err != nil {
		return err
	}
	r.builder = image.Builder{Store: store, Log: r.log}
	if r.images, err = r.builder.Settle(ctx, r.images); err != nil {
		return err
	}
	r.profile.Kubernetes = r.images.Version()
	if r.slot, err = kind.Acquire(ctx, store, r.profile.Name, r.images.Version()); err != nil {
		return err
	}
	r.slot.Keep = r.Keep
	go func() { r.abortFor(docker.Watch(ctx)) }()
	return nil
}

// sweep removes what killed runs have left, as a cluster of theirs would slow this one.
func (r *run) sweep(ctx context.Context) {
	err := kind.Sweep(ctx, r.builder.Store, func(name string, outcome error) {
		if outcome == nil {
			r.log.Printf("removed %s, which a killed run had left", name)
		}
	})
	if err = errors.Join(err, r.builder.Clean(ctx)); err != nil && ctx.Err() == nil {
		r.log.Printf("warning: could not remove what a killed run had left: %v", err)
	}
}

func (r *run) remove(ctx context.Context) error {
	switch {
	case r.cluster == nil: // nothing was booted
		return nil
	case r.slot.Keep:
		r.log.Printf("keeping the cluster until `netdrill clean` or `make clean`: export KUBECONFIG=%s", shellescape.Quote(r.cluster.Kubeconfig))
		return nil
	default:
		return r.log.Step("remove the cluster", func() error { return r.slot.Remove(ctx) })
	}
}

// boot gets a cluster that has proven itself.
func (r *run) boot(ctx context.Context) error {
	r.sweep(ctx)
	checkup := hostsetup.Examine(ctx, r.builder)
	if err := errors.Join(checkup.For(r.profile).Err(), image.Obtainable(ctx, r.images, r.profile.CNI)); err != nil {
		return err
	}
	for _, c := range checkup.Checks {
		if c.Status == hostsetup.Warning {
			r.log.Printf("warning: %s: %s; fix: %s", c.Name, c.Found, c.Fix)
		}
	}
	spec, more, err := r.makeImages(ctx)
	if err != nil {
		return err
	}

	began := time.Now()
	reused, err := r.useKept(ctx, spec)
	if err == nil && !reused && ctx.Err() == nil {
		r.cluster, err = r.slot.Boot(ctx, r.log, spec, checkup.Machine)
	}
	if err == nil && ctx.Err() == nil {
		err = r.addExtras(ctx, more)
	}
	err = r.booted(ctx, report.Boot{Seconds: report.Seconds(time.Since(began)), Reused: reused}, err)
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case err != nil && r.cluster != nil:
		dir := r.results.folder.Evidence("cluster/boot")
		return errors.Join(fmt.Errorf("%w\n  evidence: %s", err, dir), evidence.Collect(ctx, r.cluster, "kube-system", dir))
	case err == nil:
		r.log.Printf("the cluster is ready after %.0fs", time.Since(began).Seconds())
	}
	return err
}

// booted records how long getting a cluster took and, if that went well, what the cluster is made of.
// It returns err, or else its own.
func (r *run) booted(ctx context.Context, boot report.Boot, err error) error {
	var found observation
	if err == nil && ctx.Err() == nil {
		found, err = r.observe(ctx, boot.Reused)
	}
	if len(found.drift) > 0 {
		r.log.Printf("warning: this run cannot pass, as the kept cluster has been changed: %s", strings.Join(found.drift, "; "))
	}
	r.results.booted(boot, found)
	return err
}

// useKept reuses the slot's cluster if it may and can. Otherwise it leaves the run with a slot to boot in.
func (r *run) useKept(ctx context.Context, spec kind.Spec) (reused bool, err error) {
	if r.Keep {
		err := r.reuse(ctx, spec)
		if err == nil {
			return true, nil
		}
		if errors.Is(err, kind.ErrSpecDiffers) { // the user has moved on, and wants another cluster kept
			return false, nil
		}
	}
	if !r.slot.HoldsFailure() {
		return false, nil
	}
	second, err := r.slot.Beside(ctx)
	if err != nil {
		return false, err
	}
	r.slot = second
	r.log.Printf("a scenario did not pass on the kept cluster, so that stays until `netdrill clean`; this run boots a second one, and does not keep it")
	return false, nil
}

func (r *run) reuse(ctx context.Context, spec kind.Spec) error {
	kept, err := r.slot.Reuse(ctx, spec)
	switch {
	case err == nil:
		r.cluster = kept
		r.log.Printf("reusing the kept cluster %s", kept.Name)
	case !errors.Is(err, kind.ErrNothingKept):
		r.log.Printf("not reusing the kept cluster: %v", err)
	}
	return err
}

// extras are the images that only some runs need.
type extras struct {
	haproxy image.Archive
	metalLB image.MetalLB
}

func (r *run) makeImages(ctx context.Context) (spec kind.Spec, more extras, err error) {
	spec.Profile = r.profile
	if spec.Images, err = r.builder.Provide(ctx, r.images, r.profile.CNI); err == nil {
		spec.CNIObjects, err = kind.RehearseCNI(r.profile, spec.Images.CNI.BuiltIn)
	}
	highlyAvailable := r.profile.Nodes.ControlPlanes > 1
	if err == nil && (highlyAvailable || r.needs(profile.ReverseProxy)) {
		more.haproxy, err = r.builder.HAProxy(ctx, r.images)
	}
	if highlyAvailable {
		spec.APIBalancer = more.haproxy.Name
	}
	if err == nil && r.needs(profile.LoadBalancer) {
		more.metalLB, err = r.builder.MetalLB(ctx, r.images)
	}
	return spec, more, err
}

func (r *run) addExtras(ctx context.Context, more extras) (err error) {
	if r.needs(profile.ReverseProxy) {
		err = kind.AddHAProxy(ctx, r.cluster, more.haproxy)
	}
	if err == nil && r.needs(profile.LoadBalancer) {
		err = r.log.Step("install MetalLB", func() error { return kind.AddMetalLB(ctx, r.cluster, more.metalLB) })
	}
	return err
}
