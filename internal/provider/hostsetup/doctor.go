// Package hostsetup checks that a machine can run a cluster, mends what a container can, and says how to mend the rest.
package hostsetup

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/netdrill/netdrill/fixtures/agent/wire"
	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/base/debian"
	"github.com/netdrill/netdrill/internal/provider/docker"
	"github.com/netdrill/netdrill/internal/provider/image"
)

// Status is how one check came out.
type Status string

// The statuses. Only Broken stops a run.
const (
	OK      Status = "ok"
	Warning Status = "warning"
	Broken  Status = "BROKEN"
)

// Check is one thing that was looked at.
type Check struct {
	Name   string
	Status Status
	Found  string
	Fix    string
	remedy *remedy // nil if only the user can apply the fix
}

// Report is the outcome of every check.
type Report struct {
	Checks  []Check
	Machine wire.Machine
	agent   string // the image that found these
}

// Examine checks the engine, and then its kernel from inside a container: the two need not be this machine's.
func Examine(ctx context.Context, images image.Builder, p profile.Profile) Report {
	var checks []Check
	stop := func(name, found, fix string) Report {
		return Report{Checks: append(checks, Check{Name: name, Status: Broken, Found: found, Fix: fix})}
	}
	version, err := docker.Find(ctx, images.Store)
	if errors.Is(err, docker.ErrAbsent) {
		return stop("engine", err.Error(), "none needed: `netdrill run` and `make e2e` install and start Docker")
	} else if err != nil {
		return stop("engine", "not usable", err.Error())
	}
	engine, err := docker.Describe(ctx)
	if err != nil {
		return stop("engine", "not usable", err.Error())
	}
	checks = append(checks, Check{Name: "engine", Status: OK, Found: "Docker " + version}, firewall(engine.Firewall))

	agent, err := images.Agent(ctx)
	if err == nil && !docker.HasImage(ctx, agent.Name) {
		err = docker.Docker("load", "--input", agent.Path).Run(ctx)
	}
	if err != nil {
		return stop("agent", err.Error(), "install Go 1.26 or later, and make room on the disk")
	}
	machine, err := inspect(ctx, agent.Name)
	if err != nil {
		return stop("privileged containers", err.Error(), "use a rootful engine that allows them, Docker 24 or later")
	}
	checks = append(checks, Check{Name: "privileged containers", Status: OK, Found: "they start, on Linux " + machine.Kernel})
	return Report{Checks: append(checks, assess(machine, p)...), Machine: machine, agent: agent.Name}
}

func inspect(ctx context.Context, agent string) (wire.Machine, error) {
	output, err := runAgent(ctx, agent, nil, "inspect")
	var machine wire.Machine
	if err == nil {
		err = json.Unmarshal([]byte(output), &machine)
	}
	return machine, err
}

// runAgent runs the agent's image in a privileged container, with further options for the engine.
func runAgent(ctx context.Context, agent string, options []string, args ...string) (string, error) {
	name := "netdrill-doctor-" + strings.ToLower(rand.Text()[:6])
	run := []string{"run", "--rm", "--name", name, "--privileged", "--network", "none"}
	return docker.Docker(slices.Concat(run, options, []string{agent}, args)...).Output(ctx)
}

// Err returns what stops a run, or nil.
func (r Report) Err() error {
	var broken []error
	for _, check := range r.Checks {
		if check.Status == Broken {
			broken = append(broken, fmt.Errorf("%s: %s; fix: %s", check.Name, check.Found, check.Fix))
		}
	}
	return errors.Join(broken...)
}

// Print writes every check, and the fix for each that is not in order.
func (r Report) Print(out io.Writer) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, check := range r.Checks {
		fmt.Fprintf(table, "%s\t%s\t%s\n", check.Status, check.Name, check.Found)
		switch {
		case check.Status == OK:
		case check.remedy != nil:
			fmt.Fprintf(table, "\t\tfix: %s; a run does that itself, unless %s is set\n", check.Fix, debian.NoInstallVariable)
		default:
			fmt.Fprintf(table, "\t\tfix: %s\n", check.Fix)
		}
	}
	return table.Flush()
}
