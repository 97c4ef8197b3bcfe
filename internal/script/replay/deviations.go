package replay

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/fault"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/base/spelling"
)

// anyClaim stands for all Situations, for a bug that can show in each of them.
const anyClaim = "*"

// CheckDeviations finds a known deviation for scripts that could never apply, or that would apply to everything.
func CheckDeviations(p profile.Profile) error {
	traits := Traits()
	for _, name := range fault.Names() {
		traits = append(traits, name, name+onItsPath)
	}
	for _, d := range p.KnownDeviations {
		switch {
		case d.Claim == anyClaim && len(d.When) == 0:
			return fmt.Errorf("%s: a known deviation with the claim %q needs when", p.Name, anyClaim)
		case d.Scenario == profile.AnyScript && d.Claim != anyClaim && !slices.Contains(Situations(), d.Claim):
			return fmt.Errorf("%s: a known deviation has the claim %q, which no script makes; %s", p.Name, d.Claim, spelling.Hint(d.Claim, Situations()))
		}
		for _, trait := range d.When {
			if !slices.Contains(traits, trait) {
				return fmt.Errorf("%s: a known deviation has the unknown trait %q; %s", p.Name, trait, spelling.Hint(trait, traits))
			}
		}
	}
	return nil
}

// known returns the deviations that apply to a client's traffic with some traits. None applies to the control Service.
func (p *play) known(situation string, client model.Vantage, traits []string) []profile.KnownDeviation {
	return slices.DeleteFunc(p.cluster.Profile.Known(profile.AnyScript, p.drill.Versions), func(d profile.KnownDeviation) bool {
		if !p.cluster.Profile.Deviation(d).Covers(client) {
			return true
		}
		named := d.Claim == situation || d.Claim == anyClaim && slices.Contains(Situations(), situation)
		return !named || slices.ContainsFunc(d.When, func(trait string) bool { return !slices.Contains(traits, trait) })
	})
}

// narrowing tells apart, in a claim's name, the traffic that has different deviations.
func narrowing(known []profile.KnownDeviation) string {
	var groups []string
	for _, d := range known {
		if traits := " (" + strings.Join(d.When, ", ") + ")"; len(d.When) > 0 && !slices.Contains(groups, traits) {
			groups = append(groups, traits)
		}
	}
	return strings.Join(groups, "")
}

// addDeviations tells the history what is known of a claim.
func (p *play) addDeviations(claim string, known []profile.KnownDeviation) {
	for _, entry := range known {
		d := p.cluster.Profile.Deviation(entry)
		d.Claim = claim
		d.Intermittent = true
		recorded := p.drill.Recorder.Snapshot().Deviations
		if !slices.ContainsFunc(recorded, func(other history.Deviation) bool { return reflect.DeepEqual(other, d) }) {
			p.drill.Recorder.AddDeviations(d)
		}
	}
}

// deviationFor returns the first deviation to name a client's violation of a claim, or the zero one.
func deviationFor(deviations []history.Deviation, claim string, client model.Vantage, violation check.Violation) history.Deviation {
	for _, d := range deviations {
		if d.Claim == claim && slices.Contains(d.Violations, string(violation)) && d.Covers(client) {
			return d
		}
	}
	return history.Deviation{}
}
