// Package hostsetup checks that a machine can run a cluster, and says how to mend what it cannot.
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
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/profile"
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
}

// Report is the outcome of every check.
type Report struct {
	Checks  []Check
	Machine wire.Machine
}

// Examine checks the engine, and then its kernel from inside a container: the two need not be this machine's.
func Examine(ctx context.Context, images image.Builder) Report {
	version, err := docker.Find(ctx, images.Store)
	if errors.Is(err, docker.ErrAbsent) {
		return Report{Checks: []Check{{"engine", Broken, err.Error(), "none needed: `netdrill run` and `make e2e` install and start Docker"}}}
	} else if err != nil {
		return Report{Checks: []Check{{"engine", Broken, "not usable", err.Error()}}}
	}
	checks := []Check{{Name: "engine", Status: OK, Found: "Docker " + version}}

	agent, err := images.Agent(ctx)
	if err == nil && !docker.HasImage(ctx, agent.Name) {
		err = docker.Docker("load", "--input", agent.Path).Run(ctx)
	}
	if err != nil {
		return Report{Checks: append(checks, Check{"agent", Broken, err.Error(), "install Go 1.26 or later, and make room on the disk"})}
	}
	machine, err := inspect(ctx, agent.Name)
	if err != nil {
		fix := "use a rootful engine that allows them, Docker 24 or later"
		return Report{Checks: append(checks, Check{"privileged containers", Broken, err.Error(), fix})}
	}
	checks = append(checks, Check{Name: "privileged containers", Status: OK, Found: "they start, on Linux " + machine.Kernel})
	return Report{Checks: append(checks, assess(machine)...), Machine: machine}
}

func inspect(ctx context.Context, agent string) (wire.Machine, error) {
	name := "netdrill-doctor-" + strings.ToLower(rand.Text()[:6])
	output, err := docker.Docker("run", "--rm", "--name", name, "--privileged", "--network", "none", agent, "inspect").Output(ctx)
	var machine wire.Machine
	if err == nil {
		err = json.Unmarshal([]byte(output), &machine)
	}
	return machine, err
}

// For adds the checks that matter only to some profiles.
func (r Report) For(p profile.Profile) Report {
	r.Checks = slices.Clone(r.Checks)
	if p.ProxyMode == profile.IPVS {
		r.Checks = append(r.Checks, kernelModule(r.Machine, wire.IPVS))
	}
	if p.Has(model.IPv6) {
		r.Checks = append(r.Checks, kernelModule(r.Machine, wire.IPv6))
	}
	return r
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
		if check.Status != OK {
			fmt.Fprintf(table, "\t\tfix: %s\n", check.Fix)
		}
	}
	return table.Flush()
}
