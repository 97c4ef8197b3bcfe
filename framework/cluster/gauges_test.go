package cluster

import (
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/internal/base/clock"
)

// localMachine streams from programs on this machine.
type localMachine struct{ Machine }

func (localMachine) Stream(ctx context.Context, input io.Reader, output io.Writer, args ...string) error {
	program := exec.CommandContext(ctx, args[0], args[1:]...)
	program.Stdout = output
	stdin, err := program.StdinPipe()
	if err != nil {
		return err
	}
	go func() { _, _ = io.Copy(stdin, input) }()
	return program.Run()
}

// inVirtualMachine returns a cluster whose outside host has a script in place of one of its programs.
func inVirtualMachine(t *testing.T, program, script string) *Cluster {
	t.Helper()
	dir := t.TempDir()
	NewWithT(t).Expect(os.WriteFile(filepath.Join(dir, program), []byte("#!/bin/sh\n"+script), 0o700)).To(Succeed())
	t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
	c := &Cluster{Offers: Offers{OutsideHost: true}, Outside: Host{Name: "outside"}}
	c.Outside.SetMachine(localMachine{})
	return c
}

func TestAHostsTimesArePutOnOurClock(t *testing.T) {
	g := NewWithT(t)
	c := inVirtualMachine(t, "date", "echo 1000000000000000000")
	offset, err := c.ClockOffset(t.Context(), c.Outside)
	g.Expect(time.Unix(1e9, 0).Add(offset), err).To(BeTemporally("~", time.Now(), 5*clock.SlowestReading))

	c.Offers.SharedClock = true
	g.Expect(c.ClockOffset(t.Context(), c.Outside)).To(BeZero())
}

func TestAGaugeThatBreaksSaysSo(t *testing.T) {
	c := inVirtualMachine(t, "date", "exit 7")
	NewWithT(t).Expect(c.ClockOffset(t.Context(), c.Outside)).Error().To(MatchError("outside: read its clock: exit status 7"))
}

func TestIdleTimeIsThatOfTheNodesMachine(t *testing.T) {
	g := NewWithT(t)
	read := inVirtualMachine(t, "cat", "echo 500.00 $(date +%s%N)").IdleMeter(t.Context()) // as with a billion idle cores
	before, err := read()
	g.Expect(err).NotTo(HaveOccurred())
	after, err := read()
	g.Expect(after.CoresSince(before), err).To(BeNumerically(">", 1e6))

	g.Expect(new(Cluster).IdleMeter(t.Context())).To(BeNil())
}
