// Package setup describes what a run is made of, and holds a saved run against what is required of it.
package setup

import (
	"fmt"
	"slices"
	"strings"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/base/version"
	"github.com/netdrill/netdrill/internal/report"
)

// Of returns the setup of a run of a profile by this netdrill.
func Of(p profile.Profile) (report.Setup, error) {
	settings, err := settingsOf(p)
	if err != nil {
		return report.Setup{}, fmt.Errorf("describe the profile %s: %w", p.Name, err)
	}
	build, err := version.Build()
	return report.Setup{Netdrill: build, Settings: settings}, err
}

// Objections says, a line each, why a run cannot stand for the one that is required, whatever its verdicts are.
// Of its scenarios, only those with the given ids count.
func Objections(run *report.Run, required report.Setup, ids []string) []string {
	switch {
	case run.StartError != "":
		return nil // it has no results, and says so itself
	case run.Setup == nil:
		return []string{"its report is from an earlier netdrill, which did not record what was run: run it again"}
	}
	var lines []string
	if differences := run.Setup.Differences(required); len(differences) > 0 {
		lines = append(lines, "it is not the run that is required: "+strings.Join(differences, "; "))
	}
	if conflicts := run.Setup.Conflicts; len(conflicts) > 0 {
		lines = append(lines, "it is made of runs that differ: in one, "+strings.Join(conflicts, "; "))
	}
	var unpredicted []string
	for _, scenario := range run.Scenarios {
		if scenario.Verdict == check.Skipped && slices.Contains(ids, scenario.ID) && !slices.Contains(required.PredictedSkips, scenario.ID) {
			unpredicted = append(unpredicted, scenario.ID)
		}
	}
	if len(unpredicted) > 0 {
		lines = append(lines, "it skipped what its profile can play: "+strings.Join(unpredicted, ", "))
	}
	return lines
}
