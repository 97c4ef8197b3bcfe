package rejudge

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/base/version"
	"github.com/netdrill/netdrill/internal/report"
	"github.com/netdrill/netdrill/internal/report/setup"
)

// Required is what must be among the results.
type Required struct {
	profiles []requiredProfile
	// scenarios must be in each run. Those that were named, and not matched, must also have been played in one.
	scenarios, named []string
	catalogue        []string
	// build is the netdrill that must have made the runs.
	build string
}

type requiredProfile struct {
	name, version string
	// existing asks for a run on an existing cluster, in place of one on a cluster that was booted from the profile.
	existing bool
	// settings are nil if only the profile's name is known.
	settings map[string]string
}

// parseProfile reads NAME or FILE, either of which @VERSION or @existing may follow.
func parseProfile(item string) (requiredProfile, error) {
	reference, qualifier, _ := strings.Cut(item, "@")
	required := requiredProfile{name: reference, version: qualifier, existing: reference == report.ExistingCluster}
	if qualifier == report.ExistingCluster {
		required.existing = true
		required.version = ""
	}
	if !isProfileFile(item) && !slices.Contains(profile.BuiltIn(), reference) {
		return required, nil
	}
	p, err := profile.Load(reference)
	if err != nil {
		return requiredProfile{}, err
	}
	described, err := setup.Of(p)
	required.name = p.Name
	required.settings = described.Settings
	return required, err
}

func isProfileFile(item string) bool {
	reference, _, _ := strings.Cut(item, "@")
	return slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(reference))
}

// objections says why a run cannot stand for the profile's. What is not known of the profile, it takes from the run.
func (p requiredProfile) objections(run *report.Run, build string, ids []string) []string {
	required := report.Setup{Netdrill: build, Existing: p.existing, Settings: p.settings}
	if run.Setup != nil {
		required.PredictedSkips = run.Setup.PredictedSkips
		if p.settings == nil {
			required.Settings = run.Setup.Settings
		}
	}
	return setup.Objections(run, required, ids)
}

func (p requiredProfile) ran(run *report.Run) bool {
	return run.Profile == p.name && report.Covers(p.version, run.Kubernetes)
}

// ParseRequired reads profiles, and scenarios as ids or as patterns on the catalogue's.
func ParseRequired(items, catalogue []string) (r Required, err error) {
	r.catalogue = catalogue
	r.build, err = version.Build()
	if err != nil {
		return r, err
	}
	for _, item := range items {
		item = strings.TrimSpace(item)
		switch {
		case item == "":
			return r, errors.New("--require has an empty item")
		case !strings.Contains(item, "/") || isProfileFile(item):
			required, err := parseProfile(item)
			if err != nil {
				return r, err
			}
			r.profiles = append(r.profiles, required)
		case !strings.ContainsAny(item, "*?["):
			r.scenarios = append(r.scenarios, item)
			r.named = append(r.named, item)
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

// Missing says, a line each, what the runs lack, and which is not the run that its name suggests.
// If profiles are required, only those need have the scenarios.
func (r Required) Missing(runs []*report.Run) (lines []string) {
	for _, p := range r.profiles {
		if !slices.ContainsFunc(runs, p.ran) {
			lines = append(lines, fmt.Sprintf("%s is required, and there is no run of it", strings.TrimSpace(p.name+" "+p.version)))
		}
	}
	skipped := map[string]bool{}
	played := map[string]bool{}
	for _, run := range runs {
		if len(r.profiles) > 0 && !slices.ContainsFunc(r.profiles, func(p requiredProfile) bool { return p.ran(run) }) {
			continue
		}
		lines = append(lines, r.objections(run)...)
		for _, scenario := range run.Scenarios {
			if scenario.Verdict == check.Skipped {
				skipped[scenario.ID] = true
			} else {
				played[scenario.ID] = true
			}
		}
		if lacking := run.Lacks(r.scenarios); len(lacking) > 0 {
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

// objections holds a run against each required profile that it has the name of. If only scenarios are required, it
// holds it against the profile that it names itself, on a cluster that netdrill booted.
func (r Required) objections(run *report.Run) []string {
	profiles := slices.DeleteFunc(slices.Clone(r.profiles), func(p requiredProfile) bool { return !p.ran(run) })
	ids := r.scenarios
	switch {
	case len(r.scenarios) == 0:
		ids = r.catalogue
	case len(r.profiles) == 0:
		profiles = []requiredProfile{{name: run.Profile}}
	}
	var lines []string
	for _, p := range profiles {
		for _, objection := range p.objections(run, r.build, ids) {
			lines = append(lines, run.Name()+": "+objection)
		}
	}
	return slices.Compact(lines)
}
