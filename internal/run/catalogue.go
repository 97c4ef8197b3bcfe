package run

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/netdrill/netdrill/framework/profile"
)

// Scenario is an entry of the catalogue.
type Scenario struct {
	ID       string `json:"id"`
	Summary  string `json:"summary"`
	Headline bool   `json:"headline"`
	// Disruptive scenarios break the cluster, so they run alone.
	Disruptive bool                 `json:"disruptive"`
	Needs      []profile.Capability `json:"needs,omitempty"`
	// Program is set for what is no spec, and is played in the run's own process.
	Program *Program `json:"-"`
}

// Canary is the scenario that finds a wedged proxy without breaking anything. On an existing cluster, where the
// headline scenarios that break one cannot run, it is a headline scenario too.
const Canary = "wedge/canary"

// withCanaryHeadline returns the catalogue with Canary among the headline scenarios.
func withCanaryHeadline(catalogue []Scenario) []Scenario {
	adapted := slices.Clone(catalogue)
	for i, scenario := range adapted {
		adapted[i].Headline = scenario.Headline || scenario.ID == Canary
	}
	return adapted
}

// IDs returns the ids of scenarios.
func IDs(scenarios []Scenario) []string {
	ids := make([]string, len(scenarios))
	for i, scenario := range scenarios {
		ids[i] = scenario.ID
	}
	return ids
}

// Select returns the scenarios whose ids match a regular expression, or only the headline ones among those.
// Matching none is an error.
func Select(catalogue []Scenario, focus string, headline bool) ([]Scenario, error) {
	pattern, err := regexp.Compile(focus)
	if err != nil {
		return nil, fmt.Errorf("the focus is not a regular expression: %w", err)
	}
	selected := slices.DeleteFunc(slices.Clone(catalogue), func(s Scenario) bool { return !pattern.MatchString(s.ID) })
	if len(selected) == 0 {
		return nil, fmt.Errorf("the focus %q matches no scenario id; `netdrill list` shows them", focus)
	}
	selected = slices.DeleteFunc(selected, func(s Scenario) bool { return headline && !s.Headline })
	if len(selected) == 0 {
		return nil, fmt.Errorf("the focus %q matches no headline scenario", focus)
	}
	return selected, nil
}
