package kind

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/netdrill/netdrill/fixtures/agent/wire"
	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/provider"
	"github.com/netdrill/netdrill/internal/provider/docker"
	"github.com/netdrill/netdrill/internal/provider/environment"
	"github.com/netdrill/netdrill/internal/provider/hostsetup"
)

// Provide makes the images, and then boots or reuses a cluster that has proven itself.
func (p *Provider) Provide(ctx context.Context, request provider.Request) (provider.Provided, error) {
	saved := &bootEvidence{dir: request.EvidenceDir}
	provided, err := p.provide(ctx, request, saved)
	switch {
	case ctx.Err() != nil:
		saved.collect(ctx, p.cluster)
		if saved.collected {
			p.log.Printf("%v", saved.explain(errors.New("the boot was cut short")))
		}
		// A failed boot is worth a look, but half of one is not.
		p.slot.Keep = p.slot.Keep && p.slot.holdsFailure()
		return provided, context.Cause(ctx)
	case err != nil && p.cluster != nil:
		saved.collect(ctx, p.cluster)
		return provided, saved.explain(err)
	case err != nil:
		return provided, err
	}
	p.log.Printf("the cluster is ready after %.0fs", provided.Took.Seconds())
	provided.Cluster = p.cluster
	provided.Stays = p.slot.Keep
	provided.ScenarioLock = p.slot.scenarioLock()
	return provided, nil
}

func (p *Provider) provide(ctx context.Context, request provider.Request, saved *bootEvidence) (provided provider.Provided, err error) {
	p.sweep(ctx)
	machine, err := p.checkMachine(ctx)
	if err != nil {
		return provided, err
	}
	spec, more, err := p.makeImages(ctx, request.Needs)
	if err != nil {
		return provided, err
	}
	p.spec = spec

	began := time.Now()
	provided.Reused, err = p.useKept(ctx, spec)
	if err == nil && !provided.Reused && ctx.Err() == nil {
		p.cluster, err = p.slot.Boot(ctx, p.log, spec, machine, func(c *cluster.Cluster) { saved.collect(ctx, c) })
	}
	if err == nil && ctx.Err() == nil {
		err = more.add(ctx, p.log, p.cluster)
	}
	provided.Took = time.Since(began)
	if err != nil || ctx.Err() != nil {
		return provided, err
	}

	provided.Facts = p.readFacts(ctx)
	provided.Drift, err = p.drift(provided.Reused, provided.Facts.Settings)
	return provided, err
}

// sweep removes what killed runs have left, as a cluster of theirs would slow this one.
func (p *Provider) sweep(ctx context.Context) {
	err := Sweep(ctx, p.builder.Store, func(name string, outcome error) {
		if outcome == nil {
			p.log.Printf("removed %s, which a killed run had left", name)
		}
	})
	if err := errors.Join(err, p.builder.Clean(ctx)); err != nil && ctx.Err() == nil {
		p.log.Printf("warning: could not remove what a killed run had left: %v", err)
	}
}

// checkMachine refuses one that cannot be made to run the profile's cluster.
func (p *Provider) checkMachine(ctx context.Context) (wire.Machine, error) {
	checkup := hostsetup.Prepare(ctx, p.builder, p.profile)
	if err := checkup.Err(); err != nil {
		return wire.Machine{}, err
	}
	for _, c := range checkup.Checks {
		if c.Status == hostsetup.Warning {
			p.log.Printf("warning: %s: %s; fix: %s", c.Name, c.Found, c.Fix)
		}
	}
	return checkup.Machine, nil
}

func (p *Provider) makeImages(ctx context.Context, needs []profile.Capability) (Spec, extras, error) {
	images, err := p.builder.Provide(ctx, p.images, p.profile.CNI)
	if err != nil {
		return Spec{}, extras{}, err
	}
	objects, err := renderCNI(p.profile, images.CNI.BuiltIn)
	if err != nil {
		return Spec{}, extras{}, err
	}
	spec := Spec{Profile: p.profile, Images: images, Engine: p.engine, CNIObjects: objects}
	spec.NodeFiles, err = digestNodeFiles(p.profile)
	if err != nil {
		return Spec{}, extras{}, err
	}
	if own := p.profile.KubeProxy.Image; own != "" {
		archive, name, err := p.builder.KubeProxy(ctx, own)
		if err != nil {
			return Spec{}, extras{}, err
		}
		spec.Images.Own = append(spec.Images.Own, archive)
		spec.KubeProxyImage = name
	}
	if p.profile.Nodes.ControlPlanes > 1 {
		haproxy, err := p.builder.HAProxy(ctx, p.images)
		if err != nil {
			return Spec{}, extras{}, err
		}
		spec.APIBalancer = haproxy.Name
	}
	more, err := makeExtras(ctx, p.builder, p.images, needs)
	return spec, more, err
}

// useKept reuses the slot's cluster if it may and can. Otherwise it leaves the provider with a slot to boot in.
func (p *Provider) useKept(ctx context.Context, spec Spec) (reused bool, err error) {
	if p.options.Keep {
		kept, err := p.slot.Reuse(ctx, spec)
		if err == nil {
			p.cluster = kept
			p.log.Printf("reusing the kept cluster %s", kept.Name)
			return true, nil
		}
		if !errors.Is(err, ErrNothingKept) {
			p.log.Printf("not reusing the kept cluster: %v", err)
		}
		if errors.Is(err, ErrSpecDiffers) { // the user has moved on, and wants another cluster kept
			return false, nil
		}
	}
	if !p.slot.holdsFailure() {
		return false, nil
	}
	second, err := p.slot.Beside(ctx)
	if err != nil {
		return false, err
	}
	p.slot = second
	p.log.Printf("a scenario did not pass on the kept cluster, so that stays until `netdrill clean`; this run boots a second one, and does not keep it")
	return false, nil
}

func (p *Provider) readFacts(ctx context.Context) environment.Facts {
	facts := environment.Read(ctx, p.cluster)
	// The outside host runs the node image as it came. The nodes run a copy that is made at each boot.
	if id, err := docker.Docker("inspect", "--format", "{{.Image}}", p.cluster.Outside.Hostname).Output(ctx); err == nil {
		facts.Digests["node"] = id
	}
	return facts
}

// drift compares a reused cluster's settings with those at its boot, and records those of a new one. A profile's patches
// and scripts may override its own values, so the cluster as it booted is the measure.
func (p *Provider) drift(reused bool, settings map[string]string) ([]string, error) {
	atBoot := environment.Declared(p.profile)
	if !reused {
		maps.Copy(atBoot, settings)
		return nil, p.slot.recordSettings(atBoot)
	}
	recorded, err := p.slot.recordedSettings()
	maps.Copy(atBoot, recorded)
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		if settings[name] != atBoot[name] {
			lines = append(lines, name+" is "+settings[name]+", not "+atBoot[name])
		}
	}
	return lines, err
}
