package report

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"

	"github.com/netdrill/netdrill/framework/check"
)

// File is the name of a run's report in its folder.
const File = "report.json"

// Load reads a run's report. It refuses whatever it might otherwise mistake for a pass.
func Load(file string) (*Run, error) {
	text, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	var run Run
	err = json.Unmarshal(text, &run)
	switch {
	case run.SchemaVersion > SchemaVersion:
		return nil, fmt.Errorf("%s has format %d, and this netdrill reads up to %d: use a newer one", file, run.SchemaVersion, SchemaVersion)
	case err != nil:
		return nil, fmt.Errorf("%s is damaged or cut short: %w", file, err)
	case run.SchemaVersion < 1:
		return nil, fmt.Errorf("%s is not a report of netdrill's: it has no schemaVersion", file)
	}
	known := []check.Verdict{check.Pass, check.Fail, check.Inconclusive, check.Skipped, check.KnownDeviation}
	for _, scenario := range run.Scenarios {
		if !slices.Contains(known, scenario.Verdict) {
			return nil, fmt.Errorf("%s gives %q the unknown verdict %q", file, scenario.ID, scenario.Verdict)
		}
	}
	return &run, nil
}
