package run

import (
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/run/durations"
)

// Scenario is an entry of the catalogue.
type Scenario struct {
	ID       string `json:"id"`
	Summary  string `json:"summary"`
	Headline bool   `json:"headline"`
	// Disruptive scenarios break the cluster, so no gentle one plays beside them.
	Disruptive bool `json:"disruptive"`
	// SharesNodeLoss is set for the disruptive scenarios that can watch one loss of a node together.
	SharesNodeLoss bool `json:"sharesNodeLoss,omitempty"`
	// Background is set for the gentle scenarios that mostly wait, and that play for as long as the other gentle ones do.
	Background bool `json:"background,omitempty"`
	// Heavy is set for the gentle scenarios that need the clients to themselves.
	Heavy bool `json:"heavy,omitempty"`
	// EveryNode is set for those that probe from all the nodes of a large cluster, and not from a sample.
	EveryNode bool                 `json:"everyNode,omitempty"`
	Needs     []profile.Capability `json:"needs,omitempty"`
	// Wants is what it uses if the cluster has it.
	Wants []profile.Capability `json:"wants,omitempty"`
	Turn  Turn                 `json:"-"`
	// Program is set for what is no spec, and is played in the run's own process.
	Program *Program `json:"-"`
}

// Turn says when a scenario is played. Those that are first or last play alone, and keep their order.
type Turn int

// The turns.
const (
	Shuffled Turn = iota
	First
	Last
)

// Unoffered says why a cluster that offers only so much cannot have the scenario, or returns "" if it may.
func (s Scenario) Unoffered(offers cluster.Offers) string {
	if s.Disruptive && !offers.Dedicated {
		return "disturbs the cluster, so it never runs on an existing one"
	}
	// What no flag would give comes first.
	for _, offered := range []cluster.Offers{withEveryFlag(offers), offers} {
		if i := slices.IndexFunc(s.Needs, func(capability profile.Capability) bool { return !offered.Allow(capability) }); i >= 0 {
			return unoffered(s.Needs[i])
		}
	}
	return ""
}

func withEveryFlag(offers cluster.Offers) cluster.Offers {
	offers.NodePorts = true
	offers.LoadBalancers = true
	return offers
}

func unoffered(capability profile.Capability) string {
	switch capability {
	case profile.NodePorts:
		return fmt.Sprintf("needs %s, which --no-node-ports forbids", capability)
	case profile.LoadBalancer:
		return fmt.Sprintf("needs %s: --load-balancers lets it ask the cluster for one", capability)
	default:
		return fmt.Sprintf("needs %s: only a cluster that netdrill boots offers that", capability)
	}
}

// expectedDuration is the recorded one or, for a scenario of the user's own, what is usual for its kind.
func (s Scenario) expectedDuration() time.Duration {
	const (
		usualGentle     = 20 * time.Second
		usualDisruptive = 40 * time.Second
	)
	duration, recorded := durations.Of(s.ID)
	switch {
	case recorded:
		return duration
	case s.Disruptive:
		return usualDisruptive
	default:
		return usualGentle
	}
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

// Select returns the scenarios whose ids match the regular expression focus and do not match skip, or only the headline
// ones among those. An empty skip matches none. Selecting none is an error, and so is a skip that could never apply.
func Select(catalogue []Scenario, focus, skip string, headline bool) ([]Scenario, error) {
	focused, err := matching(catalogue, "the focus", focus)
	if err != nil {
		return nil, err
	}
	selected := slices.DeleteFunc(focused, func(s Scenario) bool { return headline && !s.Headline })
	if len(selected) == 0 {
		return nil, fmt.Errorf("the focus %q matches no headline scenario", focus)
	}
	if skip == "" {
		return selected, nil
	}
	unwanted, err := matching(catalogue, "--skip", skip)
	if err != nil {
		return nil, err
	}
	selected = slices.DeleteFunc(selected, func(s Scenario) bool { return slices.Contains(IDs(unwanted), s.ID) })
	if len(selected) == 0 {
		return nil, fmt.Errorf("--skip %q leaves no scenario to play", skip)
	}
	return selected, nil
}

// matching returns the scenarios whose ids match the regular expression of a setting. Matching none is an error.
func matching(catalogue []Scenario, setting, expression string) ([]Scenario, error) {
	pattern, err := regexp.Compile(expression)
	if err != nil {
		return nil, fmt.Errorf("%s is not a regular expression: %w", setting, err)
	}
	matches := slices.DeleteFunc(slices.Clone(catalogue), func(s Scenario) bool { return !pattern.MatchString(s.ID) })
	if len(matches) == 0 {
		return nil, fmt.Errorf("%s %q matches no scenario id; `netdrill list` shows them", setting, expression)
	}
	return matches, nil
}
