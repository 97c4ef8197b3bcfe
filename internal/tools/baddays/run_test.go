//go:build engine

package baddays

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"syscall"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gexec"

	"github.com/netdrill/netdrill/internal/report"
)

const (
	program = "../../../bin/netdrill"
	// bootLimit allows for building the images.
	bootLimit = 45 * time.Minute
	// endLimit is the bounded time in which a run must end, once its bad day has begun.
	endLimit = 2 * time.Minute

	quick, holdsFault = "--focus=^service/hairpin$", "--focus=^wedge/frozen$"
	// faultHeld is what holdsFault says while its proxy is frozen.
	faultHeld = "the other nodes follow the change"
)

// run is one netdrill process, in a process group of its own as under a terminal.
type run struct {
	*gexec.Session

	t         *testing.T
	artifacts string
}

func start(t *testing.T, args ...string) run {
	t.Helper()
	process := exec.CommandContext(t.Context(), program, args...)
	process.Env = append(os.Environ(), marker(t))
	process.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	process.WaitDelay = time.Second
	output := gexec.NewPrefixedWriter("    ", t.Output())
	session, err := gexec.Start(process, output, output)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { <-session.Exited })
	return run{Session: session, t: t}
}

func startRun(t *testing.T, artifacts string, flags ...string) run {
	t.Helper()
	r := start(t, append([]string{"run", "--images=built", "--artifacts=" + artifacts}, flags...)...)
	r.artifacts = artifacts
	return r
}

// await returns once the run has said something.
func (r run) await(text string) run {
	r.t.Helper()
	NewWithT(r.t).Eventually(r, bootLimit).Should(gbytes.Say(regexp.QuoteMeta(text)))
	return r
}

func (r run) pressCtrlC() {
	NewWithT(r.t).Expect(syscall.Kill(-r.Command.Process.Pid, syscall.SIGINT)).To(Succeed())
}

// ends requires the run to end in time, with a status, having said something.
func (r run) ends(status int, saying string) {
	r.t.Helper()
	g, began := NewWithT(r.t), time.Now()
	g.Eventually(r, endLimit).Should(gexec.Exit(status))
	g.Expect(string(r.Out.Contents()) + string(r.Err.Contents())).To(ContainSubstring(saying))
	r.t.Logf("it ended after %.1fs", time.Since(began).Seconds())
}

func (r run) passes() {
	r.t.Helper()
	NewWithT(r.t).Eventually(r, bootLimit).Should(gexec.Exit(report.ExitPassed))
}

// leftNoPass requires reports that would stop a gate.
func (r run) leftNoPass() {
	r.t.Helper()
	g := NewWithT(r.t)
	runs, problems := report.FindSome(r.artifacts)
	g.Expect(problems).To(BeEmpty())
	g.Expect(runs[0].Verdict.Blocks()).To(BeTrue())
	junit, _ := filepath.Glob(filepath.Join(r.artifacts, "*", report.JUnitFile)) // the pattern is well formed
	g.Expect(junit).To(HaveLen(1))
	g.Expect(os.ReadFile(junit[0])).To(MatchRegexp("<error|<failure"))
}

func clean(t *testing.T) {
	t.Helper()
	start(t, "clean").ends(report.ExitPassed, "")
}
