package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
)

// Setup is what was run. It tells apart runs that share a name. The first release did not record it.
type Setup struct {
	Netdrill string `json:"netdrill"`
	// Existing says that the cluster was the user's own, and not one that netdrill booted from the profile.
	Existing bool `json:"existing"`
	// ProfileReference is the profile's name or file, as the user gave it.
	ProfileReference string `json:"profileReference,omitempty"`
	// Settings are the resolved profile's, by key. They are the same on every machine.
	Settings map[string]string `json:"settings"`
	Focus    string            `json:"focus,omitempty"`
	Skip     string            `json:"skip,omitempty"`
	Headline bool              `json:"headline,omitempty"`
	// Catalogue is how many scenarios there were to choose from. It is zero for scripts.
	Catalogue int `json:"catalogue,omitempty"`
	// Shard is set if the run played only a part of its selection. Selection then has the ids of all the parts.
	Shard     Shard    `json:"shard,omitzero"`
	Selection []string `json:"selection,omitempty"`
	// PredictedSkips are the ids of the scenarios that such a cluster was known beforehand not to be able to play.
	PredictedSkips []string `json:"predictedSkips,omitempty"`

	// Conflicts say how the runs that were merged into this one differ from each other.
	Conflicts []string `json:"-"`
}

// Differences says, a line each, how it is not as wanted. The choice of scenarios is no difference.
func (s Setup) Differences(wanted Setup) []string {
	var lines []string
	differ := func(key, got, want string) {
		if got != want {
			lines = append(lines, fmt.Sprintf("%s is %s, not %s", key, cmp.Or(got, "unset"), cmp.Or(want, "unset")))
		}
	}
	differ("netdrill", s.Netdrill, wanted.Netdrill)
	differ("the cluster", s.cluster(), wanted.cluster())
	keys := slices.Concat(slices.Collect(maps.Keys(s.Settings)), slices.Collect(maps.Keys(wanted.Settings)))
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		differ(key, s.Settings[key], wanted.Settings[key])
	}
	return lines
}

func (s Setup) cluster() string {
	if s.Existing {
		return "an existing one"
	}
	return "one that netdrill booted"
}

// mergeSetups returns the first run's, with how the others differ from it. It returns nil if any run has none.
func mergeSetups(runs []*Run) *Setup {
	if slices.ContainsFunc(runs, func(run *Run) bool { return run.Setup == nil }) {
		return nil
	}
	merged := *runs[0].Setup
	for _, run := range runs[1:] {
		merged.PredictedSkips = slices.Concat(merged.PredictedSkips, run.Setup.PredictedSkips)
		merged.Conflicts = slices.Concat(merged.Conflicts, run.Setup.Differences(merged))
	}
	merged.PredictedSkips = distinct(merged.PredictedSkips)
	merged.Conflicts = distinct(merged.Conflicts)
	return &merged
}

func distinct(texts []string) []string { return slices.Compact(slices.Sorted(slices.Values(texts))) }
