package run

import (
	"fmt"

	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/provider/existing"
	"github.com/netdrill/netdrill/internal/report"
)

// Options are a run's settings, as the user gave them.
type Options struct {
	Profile    string
	Kubernetes string // empty for the profile's
	Focus      string
	Headline   bool
	Artifacts  string
	Images     string
	Keep       bool
	Seed       int64 // zero for a random one
	Parallel   int   // zero for as many as the machine has room for
	Repeat     int
	// Existing names a cluster to use, in place of booting one. Profile may then be empty.
	Existing existing.Target
	// Programs, if it is set, gives what is played in place of the catalogue's scenarios.
	Programs func(profile.Profile) ([]Scenario, error)
	// Make says that the user typed `make e2e`, so that commands to paste are in that form.
	Make bool
}

// mostRepeats keeps a slip of the finger from filling the disk with reports.
const mostRepeats = 1000

// check finds every mistake that can be found without an engine.
func (o Options) check(catalogue []Scenario) (plan, error) {
	p, err := o.plan(catalogue)
	if err != nil {
		return p, err
	}
	if o.Parallel < 0 {
		return p, fmt.Errorf("--parallel must be at least 1, or 0 for the default, not %d", o.Parallel)
	}
	if o.Repeat < 1 || o.Repeat > mostRepeats {
		return p, fmt.Errorf("--repeat must be from 1 to %d, not %d", mostRepeats, o.Repeat)
	}
	return p, Writable(o.Artifacts)
}

// Setup returns what a run would record of itself, or the mistake in the choice of profile, version, images or scenarios.
func (o Options) Setup(catalogue []Scenario) (report.Setup, error) {
	p, err := o.plan(catalogue)
	if err != nil {
		return report.Setup{}, err
	}
	return p.setup()
}
