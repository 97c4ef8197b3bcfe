package rejudge

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/base/spelling"
	"github.com/netdrill/netdrill/internal/report"
)

// Deadlines replace, by name, those that the runs had.
type Deadlines map[string]time.Duration

// ParseDeadlines reads settings such as "programming=2s".
func ParseDeadlines(settings []string) (Deadlines, error) {
	deadlines := Deadlines{}
	for _, setting := range settings {
		name, value, _ := strings.Cut(setting, "=")
		limit, err := time.ParseDuration(strings.TrimSpace(value))
		if err != nil || limit <= 0 {
			return nil, fmt.Errorf("the deadline %q must be a name and a time above zero, such as programming=2s", setting)
		}
		deadlines[strings.TrimSpace(name)] = limit
	}
	return deadlines, nil
}

// applyTo changes only the claims that something happens in time. The others that have a deadline prove that a fault
// held, which it did for as long as the run's own deadline asked.
func (d Deadlines) applyTo(h *history.History) (changed bool) {
	for i := range h.Claims {
		claim := &h.Claims[i]
		limit, given := d[claim.Deadline.Name]
		timed := claim.Deadline.Limit > 0 && (claim.Kind == history.Settles || claim.Kind == history.HappensWithin)
		if given && (timed || claim.Kind == history.Endures) {
			claim.Deadline.Derivation = fmt.Sprintf("--deadline, in place of %s", claim.Deadline.Limit)
			claim.Deadline.Limit = limit
			changed = true
		}
	}
	return changed
}

// check refuses a name that is neither a profile's nor in any of the runs, as it would change nothing.
func (d Deadlines) check(runs []*report.Run) error {
	known := map[string]bool{}
	for _, deadline := range (profile.Profile{}).Deadlines().All() {
		known[deadline.Name] = true
	}
	for _, run := range runs {
		for _, scenario := range run.Scenarios {
			for _, m := range scenario.Measurements {
				if m.Deadline == check.Budget || m.Deadline != "" && m.DeadlineSeconds != nil && *m.DeadlineSeconds > 0 {
					known[m.Deadline] = true
				}
			}
		}
	}
	for name := range d {
		if !known[name] {
			return fmt.Errorf("no deadline is named %q; %s", name, spelling.Hint(name, slices.Sorted(maps.Keys(known))))
		}
	}
	return nil
}

func (d Deadlines) notes() (notes []string) {
	for _, name := range slices.Sorted(maps.Keys(d)) {
		notes = append(notes, fmt.Sprintf("Judged with %s as the deadline for %s, and not the run's own.", d[name], name))
	}
	return notes
}
