package replay

import (
	"fmt"
	"slices"
	"strings"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/script"
	"github.com/netdrill/netdrill/internal/spelling"
)

// anyClaim stands for all Situations, for a bug that can show in each of them.
const anyClaim = "*"

// CheckDeviations finds a known deviation for scripts that could never apply, or that would apply to everything.
func CheckDeviations(p profile.Profile) error {
	traits := Traits()
	for _, fault := range script.FaultNames() {
		traits = append(traits, fault, fault+onItsPath)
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

// known returns the deviations that apply to traffic with some traits. None applies to the control Service.
func (p *play) known(situation string, traits []string) []profile.KnownDeviation {
	return slices.DeleteFunc(p.cluster.Profile.Known(profile.AnyScript, p.cluster.Kubernetes), func(d profile.KnownDeviation) bool {
		named := d.Claim == situation || d.Claim == anyClaim && slices.Contains(Situations(), situation)
		return !named || slices.ContainsFunc(d.When, func(trait string) bool { return !slices.Contains(traits, trait) })
	})
}

const narrowedBy = " ("

func narrowing(known []profile.KnownDeviation) (text string) {
	for _, d := range known {
		if len(d.When) > 0 {
			text += narrowedBy + strings.Join(d.When, ", ") + ")"
		}
	}
	return text
}

// excuses returns what a history must know of a claim's deviations. Where several apply, they may show together.
func excuses(claim string, known []profile.KnownDeviation) (all []history.Deviation) {
	var violations []string
	for _, d := range known {
		all = append(all, history.Deviation{Claim: claim, Violations: d.Violations, Link: d.Link, Intermittent: true})
		violations = append(violations, d.Violations...)
	}
	if len(known) > 1 {
		together := all[0]
		together.Violations = slices.Compact(slices.Sorted(slices.Values(violations)))
		all = append(all, together)
	}
	return all
}

// linkFor returns that of the first deviation to excuse a violation of a claim, or "" if none does.
func linkFor(deviations []history.Deviation, claim string, violation check.Violation) string {
	for _, d := range deviations {
		if d.Claim == claim && slices.Contains(d.Violations, string(violation)) {
			return d.Link
		}
	}
	return ""
}
