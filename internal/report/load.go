package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/netdrill/netdrill/internal/base/jsonsize"
)

// sizeLimit is ten times what a whole run needs if 200 clients share in each of 500 measurements.
var sizeLimit = jsonsize.Limit{MiB: 128, Items: 1_000_000}

// Load reads the report in a folder. It refuses whatever it might otherwise mistake for a pass.
func Load(f Folder) (*Run, error) {
	file := f.File(File)
	text, err := readWithinLimit(file)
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
	for i, scenario := range run.Scenarios {
		if !slices.Contains(gravestFirst, scenario.Verdict) {
			return nil, fmt.Errorf("%s gives %q the unknown verdict %q", file, scenario.ID, scenario.Verdict)
		}
		if slices.ContainsFunc(scenario.Measurements, func(m Measurement) bool { return m.DeadlineSeconds == nil && m.NotBeforeSeconds == nil }) {
			return nil, fmt.Errorf("%s is damaged: a measurement of %q has no deadline", file, scenario.ID)
		}
		run.Scenarios[i].Folder = f
	}
	run.migrate()
	if run.Verdict.Blocks() && !run.Gate().Blocks() {
		return nil, fmt.Errorf("%s is damaged: it has the verdict %s, which none of its scenarios has", file, run.Verdict)
	}
	return &run, nil
}

func readWithinLimit(name string) ([]byte, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var text bytes.Buffer
	if _, err := sizeLimit.Check(io.TeeReader(file, &text)); err != nil {
		return nil, fmt.Errorf("%s cannot be read: %w", name, err)
	}
	return text.Bytes(), nil
}
