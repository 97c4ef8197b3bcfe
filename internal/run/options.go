package run

import (
	"fmt"
	"time"

	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/provider"
	"github.com/netdrill/netdrill/internal/provider/existing"
	"github.com/netdrill/netdrill/internal/report"
)

// Options are a run's settings, as the user gave them.
type Options struct {
	Profile    string
	Kubernetes string // empty for the profile's
	Focus      string
	Skip       string
	Headline   bool
	Shard      report.Shard
	Artifacts  string
	Images     string
	Keep       bool
	Seed       int64 // zero for a random one
	Parallel   int   // zero for as many as the machine has room for
	Repeat     int
	Conduct
	// Existing names a cluster to use, in place of booting one. Profile may then be empty.
	Existing existing.Target
	// BackgroundServices, if it is set, replaces the profile's number.
	BackgroundServices *int
	// Provider, if it is set, gives the cluster in place of the one that the other options describe.
	Provider provider.Provider
	// Programs, if it is set, gives what is played in place of the catalogue's scenarios.
	Programs func(profile.Profile) ([]Scenario, error)
	// Make says that the user typed `make e2e`, so that commands to paste are in that form.
	Make bool
}

// Conduct is when a run ends early, and how much it says. It has no bearing on what the run selects.
type Conduct struct {
	// FailFast ends the run at the first scenario that blocks the gate.
	FailFast bool
	// Timeout is zero for none. Putting things back, once it has run out, takes further time.
	Timeout time.Duration
	Verbose bool
}

// Check returns the mistake in it, if there is one.
func (c Conduct) Check() error {
	if c.Timeout < 0 {
		return fmt.Errorf("--timeout must be a time such as 10m, or 0 for none, not %s", c.Timeout)
	}
	return nil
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
	if err := o.Conduct.Check(); err != nil {
		return p, err
	}
	return p, Writable(o.Artifacts)
}

// Scenarios returns those that a run would report on, with the ones that it would skip.
func (o Options) Scenarios(catalogue []Scenario) ([]Scenario, error) {
	p, err := o.plan(catalogue)
	return p.scenarios, err
}

// Setup returns what a run would record of itself, or the mistake in the choice of profile, version, images or scenarios.
func (o Options) Setup(catalogue []Scenario) (report.Setup, error) {
	p, err := o.plan(catalogue)
	if err != nil {
		return report.Setup{}, err
	}
	return p.setup()
}
