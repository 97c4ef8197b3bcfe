package rejudge

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/internal/report"
)

// Required is what must be among the results.
type Required struct {
	profiles []requiredProfile
	// scenarios must be in each run. Those that were named, and not matched, must also have been played in one.
	scenarios, named []string
}

type requiredProfile struct{ name, version string }

func (p requiredProfile) ran(run *report.Run) bool {
	return run.Profile == p.name && report.Covers(p.version, run.Kubernetes)
}

// ParseRequired reads profiles, as NAME or NAME@VERSION, and scenarios, as ids or as patterns on the catalogue's.
func ParseRequired(items, catalogue []string) (r Required, err error) {
	for _, item := range items {
		switch item = strings.TrimSpace(item); {
		case item == "":
			return r, errors.New("--require has an empty item")
		case !strings.Contains(item, "/"):
			name, version, _ := strings.Cut(item, "@")
			r.profiles = append(r.profiles, requiredProfile{name, version})
		case !strings.ContainsAny(item, "*?["):
			r.scenarios, r.named = append(r.scenarios, item), append(r.named, item)
		default:
			matched := slices.DeleteFunc(slices.Clone(catalogue), func(id string) bool {
				matches, _ := path.Match(item, id) // a bad pattern matches nothing
				return !matches
			})
			if len(matched) == 0 {
				return r, fmt.Errorf("%q matches no scenario id; `netdrill list` shows them", item)
			}
			r.scenarios = append(r.scenarios, matched...)
		}
	}
	slices.Sort(r.scenarios)
	r.scenarios = slices.Compact(r.scenarios)
	return r, nil
}

// Missing says, a line each, what the runs lack. If profiles are required, only those need have the scenarios.
func (r Required) Missing(runs []*report.Run) (lines []string) {
	for _, p := range r.profiles {
		if !slices.ContainsFunc(runs, p.ran) {
			lines = append(lines, fmt.Sprintf("%s is required, and there is no run of it", strings.TrimSpace(p.name+" "+p.version)))
		}
	}
	skipped, played := map[string]bool{}, map[string]bool{}
	for _, run := range runs {
		if len(r.profiles) > 0 && !slices.ContainsFunc(r.profiles, func(p requiredProfile) bool { return p.ran(run) }) {
			continue
		}
		var lacking []string
		for _, id := range r.scenarios {
			switch scenario, found := run.Scenario(id); {
			case !found:
				lacking = append(lacking, id)
			case scenario.Verdict == check.Skipped:
				skipped[id] = true
			default:
				played[id] = true
			}
		}
		if len(lacking) > 0 {
			lines = append(lines, fmt.Sprintf("%s lacks what is required: %s", run.Name(), strings.Join(lacking, ", ")))
		}
	}
	for _, id := range r.named {
		if skipped[id] && !played[id] {
			lines = append(lines, id+" is required, and no run played it: it was skipped")
		}
	}
	return lines
}
