package profile

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/internal/yamlfile"
)

// KnownDeviation says that one claim of one scenario fails in a specific way on a range of Kubernetes versions.
type KnownDeviation struct {
	Scenario   string   `json:"scenario"   yaml:"scenario"`
	Claim      string   `json:"claim"      yaml:"claim"`
	Violations []string `json:"violations" yaml:"violations"`
	Link       string   `json:"link"       yaml:"link"`
	// Since is the first version that has it, and Before the first that does not, if there is one yet.
	Since        string `json:"since"        yaml:"since"`
	Before       string `json:"before"       yaml:"before"`
	Intermittent bool   `json:"intermittent" yaml:"intermittent"`
	// ProxyModes, if any are named, are the only ones that have it.
	ProxyModes []string `json:"proxyModes,omitempty" yaml:"proxyModes"`
	// When is for AnyScript, and narrows it to the traffic that has all of some traits.
	When []string `json:"when,omitempty" yaml:"when"`
}

// AnyScript stands for a scenario in a deviation that applies to the steps of every script.
const AnyScript = "script/*"

// Deviations returns what is known to be wrong with a scenario at a Kubernetes version.
func (p Profile) Deviations(scenario, kubernetes string) []history.Deviation {
	var found []history.Deviation
	for _, d := range p.Known(scenario, kubernetes) {
		found = append(found, history.Deviation{Claim: d.Claim, Violations: d.Violations, Link: d.Link, Intermittent: d.Intermittent})
	}
	return found
}

// Known returns the entries that Deviations works from.
func (p Profile) Known(scenario, kubernetes string) []KnownDeviation {
	reached := func(bound string) bool {
		return bound != "" && version.MustParseGeneric(kubernetes).AtLeast(version.MustParseGeneric(bound))
	}
	var found []KnownDeviation
	for _, d := range p.KnownDeviations {
		inMode := len(d.ProxyModes) == 0 || slices.Contains(d.ProxyModes, p.ProxyMode)
		if d.Scenario == scenario && inMode && reached(d.Since) && !reached(d.Before) {
			found = append(found, d)
		}
	}
	return found
}

func mergeDeviations(inherited, own []KnownDeviation) []KnownDeviation {
	kept := slices.DeleteFunc(slices.Clone(inherited), func(old KnownDeviation) bool {
		return slices.ContainsFunc(own, func(d KnownDeviation) bool {
			return d.Scenario == old.Scenario && d.Claim == old.Claim && slices.Equal(d.When, old.When)
		})
	})
	return append(kept, own...)
}

func (d KnownDeviation) validate(key string, scenarios []string) error {
	if d.Scenario == "" || d.Claim == "" || len(d.Violations) == 0 || !strings.HasPrefix(d.Link, "http") || d.Since == "" {
		return at(key).errorf("a known deviation needs a scenario, a claim, violations, a link and since")
	}
	var known []string
	for _, violation := range check.Violations() {
		known = append(known, string(violation))
	}
	problems := []error{validateVersion(key+".since", d.Since), validateVersion(key+".before", d.Before)}
	for i, violation := range d.Violations {
		problems = append(problems, oneOf(yamlfile.Item(key+".violations", i), violation, known))
	}
	for i, mode := range d.ProxyModes {
		problems = append(problems, oneOf(yamlfile.Item(key+".proxyModes", i), mode, proxyModes()))
	}
	if len(d.When) > 0 && d.Scenario != AnyScript {
		problems = append(problems, at(key+".when").errorf("when is only for the scenario %s", AnyScript))
	}
	if len(scenarios) > 0 && d.Scenario != AnyScript {
		problems = append(problems, oneOf(key+".scenario", d.Scenario, scenarios))
	}
	return cmp.Or(problems...)
}
