package runner

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/report"
)

func TestARunThatIsKilledBetweenRepeatsLeavesReportsThatDoNotPass(t *testing.T) {
	g := NewWithT(t)
	p := plan{
		Options: Options{Artifacts: t.TempDir(), Repeat: 2}, profile: profile.Profile{Name: "mine", Kubernetes: "v1.37.2"}, scenarios: []Scenario{{ID: "udp/one"}},
	}
	r, err := newResults(p, time.Now())
	g.Expect(err).NotTo(HaveOccurred())
	r.record(r.rounds[0], report.Scenario{ID: "udp/one", Verdict: check.Pass})

	for f, verdict := range map[report.Folder]check.Verdict{r.folder: check.Inconclusive, r.folder.Repeat(1): check.Pass, r.folder.Repeat(2): check.Inconclusive} {
		g.Expect(report.Load(f)).To(HaveField("Verdict", verdict))
		g.Expect([]string{f.File(report.JUnitFile), f.File(report.PageFile)}).To(HaveEach(BeARegularFile()))
	}

	p.Repeat = 1
	g.Expect(newResults(p, time.Now())).NotTo(BeNil())
	g.Expect(string(r.folder.Repeat(1))).NotTo(BeAnExistingFile(), "the next run must not inherit a repeat")
}
