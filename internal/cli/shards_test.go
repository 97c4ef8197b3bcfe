package cli_test

import (
	"os"
	"slices"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/internal/report"
	"github.com/netdrill/netdrill/internal/report/reporttest"
)

// sampleShard returns a copy of the sample run that has only one of its scenarios.
func sampleShard(t *testing.T, index int) string {
	t.Helper()
	selection := []string{reporttest.Quick, reporttest.Wedge}
	return reporttest.Copy(t).EditReport(func(run *report.Run) {
		run.Setup = &report.Setup{Shard: report.Shard{Index: index, Count: 2}, Selection: selection}
		run.Scenarios = slices.DeleteFunc(run.Scenarios, func(s report.Scenario) bool { return s.ID != selection[index-1] })
	}).Dir()
}

func TestReportAndCompareNeedEveryShard(t *testing.T) {
	g := NewWithT(t)
	t.Chdir(t.TempDir())
	first := sampleShard(t, 1)
	status, stdout, _ := execute("report", first, sampleShard(t, 2))
	g.Expect(status).To(BeZero(), stdout)
	g.Expect(stdout).To(ContainSubstring("PASS: 1 of 1 runs passed\n"))

	for _, args := range [][]string{{"report", first}, {"compare", first, sampleShard(t, 1)}} {
		status, stdout, _ = execute(args...)
		g.Expect(status).To(Equal(2), args[0])
		g.Expect(stdout).To(ContainSubstring("shard 2/2 is missing"), args[0])
	}
	g.Expect(os.ReadFile("_report/report.html")).To(ContainSubstring("shard 2/2 is missing"))
}
