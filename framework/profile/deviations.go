package profile

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/history"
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
}

// Deviations returns what is known to be wrong with a scenario at a Kubernetes version.
func (p Profile) Deviations(scenario, kubernetes string) []history.Deviation {
	reached := func(bound string) bool {
		return bound != "" && version.MustParseGeneric(kubernetes).AtLeast(version.MustParseGeneric(bound))
	}
	var found []history.Deviation
	for _, d := range p.KnownDeviations {
		if d.Scenario == scenario && reached(d.Since) && !reached(d.Before) {
			found = append(found, history.Deviation{Claim: d.Claim, Violations: d.Violations, Link: d.Link, Intermittent: d.Intermittent})
		}
	}
	return found
}

func mergeDeviations(inherited, own []KnownDeviation) []KnownDeviation {
	kept := slices.DeleteFunc(slices.Clone(inherited), func(old KnownDeviation) bool {
		return slices.ContainsFunc(own, func(d KnownDeviation) bool { return d.Scenario == old.Scenario && d.Claim == old.Claim })
	})
	return append(kept, own...)
}

func (p Profile) validateDeviations() error {
	for _, d := range p.KnownDeviations {
		if err := d.validate(); err != nil {
			return fmt.Errorf("the known deviation for %q: %w", d.Scenario, err)
		}
	}
	return nil
}

func (d KnownDeviation) validate() error {
	if d.Scenario == "" || d.Claim == "" || len(d.Violations) == 0 || !strings.HasPrefix(d.Link, "http") || d.Since == "" {
		return errors.New("it needs a scenario, a claim, violations, a link and since")
	}
	var known []string
	for _, violation := range check.Violations() {
		known = append(known, string(violation))
	}
	for _, violation := range d.Violations {
		if err := oneOf("violation", violation, known); err != nil {
			return err
		}
	}
	for _, bound := range []string{d.Since, d.Before} {
		if _, err := version.ParseGeneric(bound); err != nil && bound != "" {
			return fmt.Errorf("%q is not a version: write it like 1.37 or v1.37.2", bound)
		}
	}
	return nil
}
