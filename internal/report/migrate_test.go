package report_test

import (
	"os"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/internal/report"
	"github.com/netdrill/netdrill/internal/report/reporttest"
)

func TestAStoredReportGetsTheFieldsThatItsHistoriesWouldGiveIt(t *testing.T) {
	g := NewWithT(t)
	stored := reporttest.Copy(t)
	run, err := report.Load(stored.Folder)
	g.Expect(err).NotTo(HaveOccurred())
	migrated, _ := run.Scenario(reporttest.Deviating)
	g.Expect(migrated.KnownBugs).To(ConsistOf("https://github.com/kubernetes/kubernetes/pull/141371"))
	g.Expect(migrated.Reason).To(HavePrefix(migrated.Explanation + "\n  diagnosis: "))

	h, err := history.Load(stored.History(reporttest.Deviating))
	g.Expect(err).NotTo(HaveOccurred())
	var judged report.Scenario
	judged.Judge(h)
	g.Expect(judged.KnownBugs).To(Equal(migrated.KnownBugs))
	g.Expect(judged.Reason).To(HavePrefix(judged.Explanation + "\n  diagnosis: "))
}

func TestOnlyAReportWithoutTheFieldsIsReadByItsWording(t *testing.T) {
	g := NewWithT(t)
	f := report.Folder(t.TempDir())
	g.Expect(os.WriteFile(f.File(report.File), []byte(`{"schemaVersion": 1,
		"environment": {"kernel": "6.1.0", "image node": "sha256:abc"},
		"scenarios": [
			{"verdict": "inconclusive", "reason": "not run: the cluster did not come up"},
			{"verdict": "inconclusive", "reason": "not run: the run ended before it"},
			{"verdict": "known-deviation", "reason": "known deviation, https://a.test and https://b.test\nit was late\n  evidence: there/"},
			{"verdict": "fail", "reason": "not run: the job", "explanation": "not run: the job"}
		]}`), 0o600)).To(Succeed())
	run, err := report.Load(f)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(run.Digests).To(Equal(map[string]string{"node": "sha256:abc"}))
	g.Expect(run.EnvironmentWithoutDigests()).To(Equal(map[string]string{"kernel": "6.1.0"}))
	g.Expect(run.Scenarios).To(HaveExactElements(
		HaveField("NotRun", report.NoCluster),
		HaveField("NotRun", report.EndedEarly),
		And(HaveField("KnownBugs", ConsistOf("https://a.test", "https://b.test")), HaveField("Explanation", HaveSuffix("it was late"))),
		HaveField("NotRun", BeEmpty()),
	))
}

func TestAScenarioThatGetsAVerdictNoLongerCountsAsNotRun(t *testing.T) {
	g := NewWithT(t)
	var scenario report.Scenario
	scenario.MarkNotRun(report.EndedEarly, "the run ended before it")
	g.Expect(scenario.Unplayed()).To(BeTrue())
	scenario.Conclude(check.Inconclusive, "its process left no history")
	g.Expect(scenario.Unplayed()).To(BeFalse())
}
