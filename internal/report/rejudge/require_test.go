package rejudge_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/report"
	"github.com/netdrill/netdrill/internal/report/rejudge"
	"github.com/netdrill/netdrill/internal/report/reporttest"
	"github.com/netdrill/netdrill/internal/report/setup"
)

// recordedRun returns the sample run, with the setup that this netdrill records for a profile.
func recordedRun(t *testing.T, reference string) *report.Run {
	t.Helper()
	g := NewWithT(t)
	run, err := report.Load(reporttest.Copy(t).Folder)
	g.Expect(err).NotTo(HaveOccurred())
	p, err := profile.Load(reference)
	g.Expect(err).NotTo(HaveOccurred())
	described, err := setup.Of(p)
	g.Expect(err).NotTo(HaveOccurred())
	described.PredictedSkips = []string{reporttest.Skipped}
	run.Profile = p.Name
	run.Setup = &described
	return run
}

func missing(g Gomega, items string, run *report.Run) []string {
	required, err := rejudge.ParseRequired(strings.Split(items, ","), []string{reporttest.Quick, reporttest.Skipped})
	g.Expect(err).NotTo(HaveOccurred())
	return required.Missing([]*report.Run{run})
}

func TestARunMustBeTheOneThatIsRequired(t *testing.T) {
	for complaint, spoil := range map[string]func(*report.Run){
		"the cluster is an existing one, not one that netdrill booted": func(r *report.Run) { r.Setup.Existing = true },
		"netdrill is v0.0.1":          func(r *report.Run) { r.Setup.Netdrill = "v0.0.1" },
		"did not record what was run": func(r *report.Run) { r.Setup = nil },
		"it skipped what its profile can play: " + reporttest.Quick: func(r *report.Run) {
			for i := range r.Scenarios {
				r.Scenarios[i].Verdict = check.Skipped
			}
		},
		"it is made of runs that differ: in one, proxyMode is nftables": func(r *report.Run) {
			part := recordedRun(t, "cilium-iptables")
			part.Setup.Settings["proxyMode"] = "nftables"
			*r = *report.Merge([]*report.Run{r, part})
		},
	} {
		for _, items := range []string{"cilium-iptables", "*/*"} {
			g := NewWithT(t)
			run := recordedRun(t, "cilium-iptables")
			g.Expect(missing(g, items, run)).To(BeEmpty())
			spoil(run)
			g.Expect(missing(g, items, run)).To(ConsistOf(ContainSubstring(complaint)), items)
		}
	}
}

func TestAnExistingClusterCountsOnlyIfItIsAskedFor(t *testing.T) {
	g := NewWithT(t)
	run := recordedRun(t, "cilium-iptables")
	g.Expect(missing(g, "cilium-iptables@existing", run)).To(ConsistOf(ContainSubstring("not an existing one")))
	run.Setup.Existing = true
	g.Expect(missing(g, "cilium-iptables@existing,*/*", run)).To(BeEmpty())
	run.Profile = "existing"
	g.Expect(missing(g, "existing@1.37", run)).To(BeEmpty())
}

func TestARequiredProfilesSettingsAreHeldAgainstTheRuns(t *testing.T) {
	g := NewWithT(t)
	file := filepath.Join(t.TempDir(), "mine.yaml")
	g.Expect(os.WriteFile(file, []byte("name: cilium-iptables\nextends: cilium-iptables\ndeadlines: {programming: 600s}\n"), 0o600)).To(Succeed())
	lax := recordedRun(t, file)
	g.Expect(missing(g, file+"@1.37", lax)).To(BeEmpty())
	g.Expect(missing(g, "cilium-iptables", lax)).To(ConsistOf(HaveSuffix("deadlines.programming is 10m0s, not unset")))
	g.Expect(missing(g, file, recordedRun(t, "cilium-iptables"))).To(ConsistOf(HaveSuffix("deadlines.programming is unset, not 10m0s")))
}
