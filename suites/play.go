package suites

import (
	"fmt"
	"io"
	"os"
	"regexp"
	"syscall"
	"time"

	"github.com/gofrs/flock"
	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/gomega"

	"github.com/netdrill/netdrill/framework/harness"
	"github.com/netdrill/netdrill/internal/report"
	"github.com/netdrill/netdrill/internal/run"
	"github.com/netdrill/netdrill/internal/run/session"
)

// scenarioTimeout stops a scenario that hangs. It allows for a node's loss under Kubernetes' stock timings.
const scenarioTimeout = 25 * time.Minute

// play runs the one scenario that this process was started for.
func play(assignment session.Session) int {
	if assignment.Lock != "" {
		lock := flock.New(assignment.Lock)
		if err := lock.RLock(); err != nil {
			fmt.Fprintln(os.Stderr, "netdrill:", err)
			return report.ExitCouldNotRun
		}
		defer lock.Close()
	}
	go stopWithRun()
	run.Attach(assignment)
	harness.AssignScenario(harness.ScenarioAssignment{
		Scenario:    assignment.Scenario,
		Cluster:     assignment.Cluster,
		HistoryFile: assignment.HistoryFile,
		EvidenceDir: assignment.EvidenceDir,
		Company:     assignment.Company(),
		OthersEnded: assignment.OthersEnded(),
		Progress:    session.Report,
	})
	suite, reporter := ginkgo.GinkgoConfiguration()
	suite.FocusStrings = []string{regexp.QuoteMeta("[" + assignment.Scenario + "]")}
	suite.RandomSeed = assignment.Seed
	suite.FailOnEmpty = true
	suite.FailOnPending = true
	suite.Timeout = scenarioTimeout
	reporter.NoColor = true
	reporter.Verbose = true
	reporter.SilenceSkips = true
	gomega.RegisterFailHandler(ginkgo.Fail)
	if !ginkgo.RunSpecs(noTest{}, suiteName, suite, reporter) {
		return report.ExitFailed
	}
	return report.ExitPassed
}

// stopWithRun interrupts the scenario once the run that started it is gone, even by kill -9, so that it still heals
// its faults. The run holds our standard input open for as long as it wants us.
func stopWithRun() {
	_, _ = io.Copy(io.Discard, os.Stdin)
	_ = syscall.Kill(os.Getpid(), syscall.SIGTERM) // Ginkgo handles it
}

// noTest stands in for the *testing.T that Ginkgo would mark as failed.
type noTest struct{}

func (noTest) Fail() {}
