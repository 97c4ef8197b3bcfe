package run

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/base/version"
	"github.com/netdrill/netdrill/internal/provider"
	"github.com/netdrill/netdrill/internal/provider/environment"
	"github.com/netdrill/netdrill/internal/report"
	"github.com/netdrill/netdrill/internal/report/setup"
)

// plan is a run's settings once they are known to be good.
type plan struct {
	Options
	provider provider.Provider
	cluster  provider.Description
	// scenarios are those of the selection that fall to the shard.
	scenarios []Scenario
	// selection has the ids of all shards' scenarios.
	selection []string
	// catalogueSize is zero if the run plays programs.
	catalogueSize int
}

// ErrNothingToPlay means that a run would judge nothing.
var ErrNothingToPlay = errors.New("no scenario would be played")

func (o Options) plan(catalogue []Scenario) (plan, error) {
	loaded, err := o.loadProfile(IDs(catalogue))
	if err != nil {
		return plan{}, err
	}
	from, err := o.newProvider(loaded)
	if err != nil {
		return plan{}, err
	}
	p := plan{Options: o, provider: from, cluster: from.Describe()}
	p.scenarios, err = p.choose(catalogue)
	if err != nil {
		return plan{}, err
	}
	if len(p.playable()) == 0 {
		return plan{}, fmt.Errorf("%w: %s %s", ErrNothingToPlay, p.scenarios[0].ID, p.lacks(p.scenarios[0]))
	}
	if p.Programs == nil {
		p.catalogueSize = len(catalogue)
	}
	p.selection = IDs(p.scenarios)
	p.scenarios = p.share()
	return p, nil
}

func (p plan) choose(catalogue []Scenario) ([]Scenario, error) {
	if p.Programs != nil {
		return p.Programs(p.cluster.Profile)
	}
	if !p.cluster.Offers.Dedicated {
		catalogue = withCanaryHeadline(catalogue)
	}
	return Select(catalogue, p.Focus, p.Skip, p.Headline)
}

// setup describes the run for its report.
func (p plan) setup() (report.Setup, error) {
	described, err := setup.Of(p.cluster.Profile)
	if err != nil {
		return report.Setup{}, err
	}
	described.Existing = !p.cluster.Offers.Dedicated
	described.ProfileReference = p.Profile
	described.Focus = p.Focus
	described.Skip = p.Skip
	described.Headline = p.Headline
	described.Catalogue = p.catalogueSize
	if !p.Shard.IsZero() {
		described.Shard = p.Shard
		described.Selection = p.selection
	}
	for _, scenario := range p.scenarios {
		if p.lacks(scenario) != "" {
			described.PredictedSkips = append(described.PredictedSkips, scenario.ID)
		}
	}
	return described, nil
}

// declared returns the part of the environment that is known without a cluster.
func (p plan) declared() map[string]string {
	facts := map[string]string{"netdrill": version.Own()}
	for name, value := range environment.Declared(p.cluster.Profile) {
		facts[name] = environment.Assumed(value)
	}
	if count := p.cluster.Profile.BackgroundServices; count > 0 {
		facts["backgroundServices"] = fmt.Sprint(count)
	}
	maps.Copy(facts, p.cluster.Environment)
	return facts
}

// lacks says why a scenario must be skipped on the plan's cluster, or returns "" if it need not be.
func (p plan) lacks(scenario Scenario) string {
	if reason := scenario.Unoffered(p.cluster.Offers); reason != "" {
		return reason
	}
	for _, capability := range scenario.Needs {
		if reason := p.lacksOffered(capability); reason != "" {
			return reason
		}
	}
	return ""
}

// lacksOffered says why the cluster does not have a capability that a scenario may be given.
func (p plan) lacksOffered(capability profile.Capability) string {
	if capability == profile.SCTP && !p.cluster.Offers.SCTP {
		return "needs sctp: this machine's kernel does not have it loaded; `modprobe sctp` may load it"
	}
	return p.cluster.Profile.Lacks(capability)
}

// playable returns the scenarios that are not skipped.
func (p plan) playable() []Scenario {
	return slices.DeleteFunc(slices.Clone(p.scenarios), func(s Scenario) bool { return p.lacks(s) != "" })
}

// needs returns all that the playable scenarios need or want, and that the cluster can have.
func (p plan) needs() []profile.Capability {
	var all []profile.Capability
	for _, scenario := range p.playable() {
		all = slices.Concat(all, scenario.Needs, scenario.Wants)
	}
	return slices.DeleteFunc(all, func(capability profile.Capability) bool {
		return !p.cluster.Offers.Allow(capability) || p.lacksOffered(capability) != ""
	})
}
