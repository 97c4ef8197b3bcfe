package run

import (
	"os"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/provider"
	"github.com/netdrill/netdrill/internal/report"
)

func TestARunThatIsKilledBetweenRepeatsLeavesReportsThatDoNotPass(t *testing.T) {
	g := NewWithT(t)
	p := plan{
		Options: Options{Artifacts: t.TempDir(), Repeat: 2}, cluster: provider.Description{Profile: profile.Profile{Name: "mine", Kubernetes: "v1.37.2"}}, scenarios: []Scenario{{ID: "udp/one"}},
	}
	r, err := newResults(p, time.Now(), func(err error) { t.Error(err) })
	g.Expect(err).NotTo(HaveOccurred())
	r.record(r.rounds[0], report.Scenario{ID: "udp/one", Verdict: check.Pass})

	for f, verdict := range map[report.Folder]check.Verdict{r.folder: check.Inconclusive, r.folder.Repeat(1): check.Pass, r.folder.Repeat(2): check.Inconclusive} {
		g.Expect(report.Load(f)).To(HaveField("Verdict", verdict))
		g.Expect([]string{f.File(report.JUnitFile), f.File(report.PageFile)}).To(HaveEach(BeARegularFile()))
	}

	p.Repeat = 1
	g.Expect(newResults(p, time.Now(), func(err error) { t.Error(err) })).NotTo(BeNil())
	g.Expect(string(r.folder.Repeat(1))).NotTo(BeAnExistingFile(), "the next run must not inherit a repeat")
}

func TestReportsThatCannotBeWrittenEndTheRunAndLeaveNoEarlierPass(t *testing.T) {
	g := NewWithT(t)
	p := plan{Options: Options{Artifacts: t.TempDir(), Repeat: 1}, cluster: provider.Description{Profile: profile.Profile{Name: "mine"}}, scenarios: []Scenario{{ID: "udp/one"}}}
	var cause error
	r, err := newResults(p, time.Now(), func(err error) { cause = err })
	g.Expect(err).NotTo(HaveOccurred())
	r.record(r.rounds[0], report.Scenario{ID: "udp/one", Verdict: check.Pass})

	g.Expect(os.MkdirAll(r.folder.File(report.JUnitFile+".partial/in-the-way"), 0o700)).To(Succeed())
	r.record(r.rounds[0], report.Scenario{ID: "udp/one", Verdict: check.Pass})
	g.Expect(cause).To(MatchError(errUnwritable))

	g.Expect(newResults(p, time.Now(), nil)).Error().To(MatchError(errUnwritable))
	g.Expect(r.folder.File(report.JUnitFile)).NotTo(BeAnExistingFile())
}
