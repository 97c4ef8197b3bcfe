package rejudge_test

import (
	"os"
	"slices"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/internal/report"
	"github.com/netdrill/netdrill/internal/report/rejudge"
	"github.com/netdrill/netdrill/internal/report/reporttest"
)

func judged(t *testing.T, deadlines rejudge.Deadlines, runs ...reporttest.Run) report.Set {
	t.Helper()
	var dirs []string
	for _, run := range runs {
		dirs = append(dirs, run.Dir())
	}
	saved, err := rejudge.Find(dirs, deadlines)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	set, err := saved.Judge(t.Context())
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return set
}

func only(ids ...string) func(*report.Run) {
	return func(run *report.Run) {
		run.Scenarios = slices.DeleteFunc(run.Scenarios, func(s report.Scenario) bool { return !slices.Contains(ids, s.ID) })
	}
}

func TestARunIsJudgedAsItWas(t *testing.T) {
	g := NewWithT(t)
	run := reporttest.Copy(t)
	saved, err := report.Load(run.Folder)
	g.Expect(err).NotTo(HaveOccurred())
	set := judged(t, nil, run, run)
	g.Expect(set.Gate().Verdict()).To(Equal(check.Pass))
	g.Expect(set.Gate().Summary()).To(Equal(report.Set{Runs: []*report.Run{saved}}.Gate().Summary()))
	g.Expect(set.Runs[0].Scenarios).To(HaveEach(HaveField("Tally", BeEmpty())), "a folder that is named twice is one run")
}

func TestNothingDoubtfulPasses(t *testing.T) {
	cut := func(file string) error { return os.Truncate(file, 500) }
	for complaint, test := range map[string]struct {
		spoil   func(reporttest.Run) error
		verdict check.Verdict
	}{
		"is not a usable history": {func(r reporttest.Run) error { return cut(r.History(reporttest.Quick)) }, check.Inconclusive},
		"no such file":            {func(r reporttest.Run) error { return os.Remove(r.History(reporttest.Quick)) }, check.Inconclusive},
		"damaged or cut short":    {func(r reporttest.Run) error { return cut(r.File(report.File)) }, check.Inconclusive},
		"but not the report.json": {func(r reporttest.Run) error { return os.Remove(r.File(report.File)) }, check.Inconclusive},
		"use a newer one": {func(r reporttest.Run) error {
			return os.WriteFile(r.File(report.File), []byte(`{"schemaVersion": 2}`), 0o600)
		}, check.Inconclusive},
		"is the history of": {func(r reporttest.Run) error {
			return os.Rename(r.History(reporttest.NodeLoss), r.History(reporttest.Quick))
		}, check.Inconclusive},
		"repeat 1 of 2": {edited(func(run *report.Run) { run.Repeats = 2 }), check.Inconclusive},
		"the cluster never mended": {edited(func(run *report.Run) {
			run.Scenarios[0].Verdict = check.Inconclusive
			run.Scenarios[0].Reason = "the cluster never mended"
		}), check.Inconclusive},
		"failed through": {func(r reporttest.Run) error { r.Failing(); return nil }, check.Fail},
	} {
		g := NewWithT(t)
		run := reporttest.Copy(t).EditReport(only(reporttest.Quick, reporttest.Deviating))
		g.Expect(test.spoil(run)).To(Succeed())
		set := judged(t, nil, run)
		g.Expect(set.Gate().Verdict()).To(Equal(test.verdict), complaint)
		g.Expect(set.Gate().Summary().Remarks).To(ContainElement(ContainSubstring(complaint)))
	}
}

func edited(edit func(*report.Run)) func(reporttest.Run) error {
	return func(r reporttest.Run) error {
		r.EditReport(edit)
		return nil
	}
}

func TestOtherDeadlines(t *testing.T) {
	g := NewWithT(t)
	run := reporttest.Copy(t).EditReport(only(reporttest.Wedge))
	g.Expect(judged(t, rejudge.Deadlines{"programming": 3 * time.Second}, run).Gate().Verdict()).To(Equal(check.Pass))
	g.Expect(judged(t, rejudge.Deadlines{"programming": time.Minute}, run).Gate().Verdict()).To(Equal(check.Pass), "the wedge still counts as having held")
	g.Expect(judged(t, rejudge.Deadlines{"programming": time.Millisecond}, run).Gate().Verdict()).To(Equal(check.Fail))

	failing := reporttest.Copy(t).EditReport(only(reporttest.Deviating)).Failing()
	g.Expect(judged(t, rejudge.Deadlines{"programming": time.Hour}, failing).Gate().Verdict()).To(Equal(check.Inconclusive), "it was never seen to come right")

	g.Expect(rejudge.Find([]string{run.Dir()}, rejudge.Deadlines{"programing": time.Second})).Error().To(
		MatchError(ContainSubstring(`did you mean "programming"?`)))
}

func TestPartsAreMergedAndTheWorstStands(t *testing.T) {
	g := NewWithT(t)
	quick := reporttest.Copy(t).EditReport(only(reporttest.Quick))
	excused := reporttest.Copy(t).EditReport(only(reporttest.Deviating))
	failing := reporttest.Copy(t).EditReport(only(reporttest.Deviating)).Failing()
	other := reporttest.Copy(t).EditReport(only(reporttest.Quick)).EditReport(func(run *report.Run) { run.Profile = "mine" })
	set := judged(t, nil, excused, quick, failing, other, excused)
	g.Expect(set.Gate().Summary().Rows).To(HaveExactElements(
		HaveExactElements("Scenario", "cilium-iptables v1.37.2", "mine v1.37.2"),
		HaveExactElements(reporttest.Quick, HavePrefix("pass, "), HavePrefix("pass, ")),
		HaveExactElements(reporttest.Deviating, "FAIL in 1 of 2 runs", ""),
	))
	g.Expect(set.Runs[0].Scenarios[1].Folder).To(BeEquivalentTo(failing.Folder))
}

func TestWhatIsRequiredMustBeThere(t *testing.T) {
	g := NewWithT(t)
	run := recordedRun(t, "cilium-iptables")
	for _, test := range []struct{ required, missing []string }{
		{[]string{"cilium-iptables@1.37", "cilium-iptables@v1.37.2", reporttest.Quick, "node-loss/*"}, nil},
		{[]string{"cilium-iptables@1.3"}, []string{"cilium-iptables 1.3 is required, and there is no run of it"}},
		{[]string{"cilium"}, []string{"cilium is required, and there is no run of it"}},
		{[]string{"*/*"}, []string{"cilium-iptables v1.37.2 lacks what is required: udp/absent"}},
		{[]string{reporttest.Skipped}, []string{reporttest.Skipped + " is required, and no run played it: it was skipped"}},
	} {
		required, err := rejudge.ParseRequired(test.required, []string{reporttest.Quick, reporttest.Skipped, "udp/absent"})
		g.Expect(required.Missing([]*report.Run{run}), err).To(Equal(test.missing))
	}
}
