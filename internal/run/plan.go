package run

import (
	"errors"
	"fmt"
	"slices"

	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/provider/cni"
	"github.com/netdrill/netdrill/internal/provider/image"
	"github.com/netdrill/netdrill/internal/provider/kind"
	"github.com/netdrill/netdrill/internal/report"
	"github.com/netdrill/netdrill/internal/report/setup"
)

// plan is a run's settings once they are known to be good.
type plan struct {
	Options

	profile   profile.Profile
	images    image.Choice
	scenarios []Scenario
	// server is the address of an existing cluster.
	server string
}

// ErrNothingToPlay means that a run would judge nothing.
var ErrNothingToPlay = errors.New("no scenario would be played")

func (o Options) plan(catalogue []Scenario) (p plan, err error) {
	p.Options = o
	if p.profile, err = o.loadProfile(IDs(catalogue)); err != nil {
		return p, err
	}
	if o.onExisting() {
		catalogue = forExisting(catalogue)
		p.Existing, p.server, err = o.Existing.Resolve()
	} else {
		err = p.chooseImages()
	}
	if err != nil {
		return p, err
	}
	if o.Programs != nil {
		p.scenarios, err = o.Programs(p.profile)
	} else {
		p.scenarios, err = Select(catalogue, o.Focus, o.Headline)
	}
	if err != nil {
		return p, err
	}
	if len(p.playable()) == 0 {
		return p, fmt.Errorf("%w: %s %s", ErrNothingToPlay, p.scenarios[0].ID, p.lacks(p.scenarios[0]))
	}
	return p, nil
}

// setup describes the run for its report.
func (p plan) setup() (report.Setup, error) {
	described, err := setup.Of(p.profile)
	if err != nil {
		return report.Setup{}, err
	}
	described.Existing = p.onExisting()
	described.ProfileReference = p.Profile
	described.Focus = p.Focus
	described.Headline = p.Headline
	for _, scenario := range p.scenarios {
		if p.lacks(scenario) != "" {
			described.PredictedSkips = append(described.PredictedSkips, scenario.ID)
		}
	}
	return described, nil
}

func (p *plan) chooseImages() (err error) {
	if p.images, err = image.Choose(p.profile, p.Kubernetes, p.Images); err != nil {
		return err
	}
	p.profile.Kubernetes = p.images.Version()
	if network := p.profile.CNI; network.OwnObjects() { // now, and not after its images have been built
		var builtIn cni.BuiltIn
		if network.BuiltIn() {
			builtIn.Image, builtIn.OperatorImage = network.Name, network.Name
		}
		_, err = kind.RehearseCNI(p.profile, builtIn)
	}
	return err
}

// lacks says why a scenario must be skipped on the plan's cluster, or returns "" if it need not be.
func (p plan) lacks(scenario Scenario) string {
	switch {
	case p.onExisting() && scenario.Disruptive:
		return "disturbs the cluster, so it never runs on an existing one"
	case p.onExisting() && len(scenario.Needs) > 0:
		return fmt.Sprintf("needs %s: only a cluster that netdrill boots offers that", scenario.Needs[0])
	}
	for _, capability := range scenario.Needs {
		if reason := p.profile.Lacks(capability); reason != "" {
			return reason
		}
	}
	return ""
}

// playable returns the scenarios that are not skipped.
func (p plan) playable() []Scenario {
	return slices.DeleteFunc(slices.Clone(p.scenarios), func(s Scenario) bool { return p.lacks(s) != "" })
}

func (p plan) needs(capability profile.Capability) bool {
	return slices.ContainsFunc(p.playable(), func(s Scenario) bool { return slices.Contains(s.Needs, capability) })
}

// source says where the cluster's images come from.
func (p plan) source() string {
	if p.onExisting() {
		return report.ExistingCluster
	}
	return string(p.images.Source)
}
