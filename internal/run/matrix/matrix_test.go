package matrix_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/report"
	"github.com/netdrill/netdrill/internal/run"
	"github.com/netdrill/netdrill/internal/run/matrix"
)

func catalogue(g Gomega) []run.Scenario {
	scenarios := []run.Scenario{
		{ID: "node-loss/kill", Headline: true},
		{ID: "wedge/frozen", Headline: true},
		{ID: "node-loss/control-plane", Needs: []profile.Capability{profile.SpareControlPlanes}},
	}
	for _, name := range profile.BuiltIn() {
		p, err := profile.Load(name)
		g.Expect(err).NotTo(HaveOccurred())
		for _, deviation := range p.KnownDeviations {
			if !slices.Contains(run.IDs(scenarios), deviation.Scenario) {
				scenarios = append(scenarios, run.Scenario{ID: deviation.Scenario})
			}
		}
	}
	return scenarios
}

func twoJobs(g Gomega) []matrix.Job {
	jobs, err := matrix.Plan(matrix.Selection{Profiles: []string{"flannel-iptables", "flannel-nftables"}, Headline: true, Images: "built"}, catalogue(g))
	g.Expect(err).NotTo(HaveOccurred())
	return jobs
}

func passing(g Gomega, name string) *report.Run {
	recorded, err := run.Options{Profile: name, Images: "built"}.Setup(catalogue(g))
	g.Expect(err).NotTo(HaveOccurred())
	timed := []report.Measurement{{Seconds: new(12.0), DeadlineSeconds: new(26.0)}, {Seconds: new(4.0), DeadlineSeconds: new(5.0)}}
	return &report.Run{Profile: name, Kubernetes: "v1.37.2", Images: "built", Setup: &recorded, Scenarios: []report.Scenario{
		{ID: "node-loss/kill", Verdict: check.Pass, Measurements: timed}, {ID: "wedge/frozen", Verdict: check.Pass},
	}}
}

func printed(g Gomega, outcomes matrix.Outcomes) string {
	var out strings.Builder
	g.Expect(outcomes.Gate().Summary().Print(&out)).To(Succeed())
	return out.String()
}

func TestTheBuiltInMatrixHasEveryProfileAndGatesOnBothKindsOfImages(t *testing.T) {
	g := NewWithT(t)
	jobs, err := matrix.ForWorkflows(matrix.Selection{Versions: []string{matrix.AllPinned}}, 1, catalogue(g))
	g.Expect(err).NotTo(HaveOccurred())
	untried, err := matrix.NotYetRun()
	g.Expect(untried, err).To(ConsistOf("kindnet-iptables", "kindnet-ipvs", "calico-iptables"))
	for _, name := range profile.BuiltIn() {
		if name == "flannel-ipvs" {
			g.Expect(jobs).NotTo(ContainElement(HaveField("Profile", name)), "the matrix must pass on a kernel without IPVS")
			continue
		}
		for _, version := range []string{"-1.35", "-1.36", "-1.37"} {
			gating := ContainElement(And(HaveField("Name", name+version+"-built"), HaveField("Gates", true)))
			tried := !slices.Contains(untried, name)
			if !tried {
				gating = Not(gating)
			}
			g.Expect(jobs).To(And(gating, ContainElement(And(HaveField("Name", name+version+"-official"), HaveField("Gates", tried)))))
		}
	}
}

func TestAProfileThatIsNotYetRunGatesOnlyWhenItIsNamed(t *testing.T) {
	g := NewWithT(t)
	g.Expect(matrix.Plan(matrix.Selection{Profiles: []string{"kindnet-ipvs"}}, catalogue(g))).To(ConsistOf(HaveField("Gates", true)))

	jobs, err := matrix.Plan(matrix.Selection{Headline: true}, catalogue(g))
	g.Expect(err).NotTo(HaveOccurred())
	outcomes := matrix.Outcomes{{Job: jobs[0], Run: passing(g, jobs[0].Profile)}, {Job: jobs[len(jobs)-1], Trouble: "no registry"}}
	g.Expect(printed(g, outcomes)).To(ContainSubstring("calico-iptables-1.37 (not yet run, so it does not gate): no registry\nPASS: 1 of 1 runs passed; this covers 2 of the "))
}

func TestAFocusLeavesOutTheProfilesThatWouldPlayNothing(t *testing.T) {
	g := NewWithT(t)
	g.Expect(matrix.Plan(matrix.Selection{Focus: "control-plane"}, catalogue(g))).To(ConsistOf(
		And(HaveField("Profile", "ha-flannel-iptables"), HaveField("Focus", "^(node-loss/control-plane)$"))))
}

func TestBadSelectionsAreRefused(t *testing.T) {
	g := NewWithT(t)
	for complaint, selection := range map[string]matrix.Selection{
		"unknown profile":             {Profiles: []string{"flannel-iptables", "flanel"}},
		"is not a Kubernetes version": {Versions: []string{"1.37", "new"}},
		"in the matrix twice":         {Versions: []string{"1.37", "v1.37.2"}},
		"needs spare-control-planes":  {Profiles: []string{"flannel-iptables"}, Focus: "control-plane"},
		"matches no headline":         {Focus: "control-plane", Headline: true},
	} {
		g.Expect(matrix.Plan(selection, catalogue(g))).Error().To(MatchError(ContainSubstring(complaint)))
	}
}

func TestTheGatePassesOnlyWithEveryResult(t *testing.T) {
	for name, test := range map[string]struct {
		spoil   func(*report.Run)
		verdict check.Verdict
		says    string
	}{
		"all there":       {func(*report.Run) {}, check.Pass, `node-loss/kill +pass, 4.0s of 5s +pass, 4.0s of 5s`},
		"a failure":       {func(r *report.Run) { r.Scenarios[1].Verdict = check.Fail }, check.Fail, `flannel-nftables-1.37: FAIL \[wedge/frozen\]`},
		"a scenario less": {func(r *report.Run) { r.Scenarios = r.Scenarios[:1] }, check.Inconclusive, "its report lacks wedge/frozen"},
		"no boot":         {func(r *report.Run) { r.Boot.Error = "no space" }, check.Inconclusive, "did not come up: no space"},
		"another profile": {func(r *report.Run) { r.Profile = "mine" }, check.Inconclusive, `wedge/frozen +pass +MISSING`},
		"another version": {func(r *report.Run) { r.Kubernetes = "v1.370.0" }, check.Inconclusive, "there is no report of it"},
		"other images":    {func(r *report.Run) { r.Images = "official" }, check.Inconclusive, "had official images, not built ones"},
		"a failure beside a pass": {
			func(r *report.Run) { r.Profile, r.Scenarios[0].Verdict = "flannel-iptables", check.Fail }, check.Fail, "1 of 3 runs passed",
		},
	} {
		g := NewWithT(t)
		dir := t.TempDir()
		second := passing(g, "flannel-nftables")
		test.spoil(second)
		g.Expect(passing(g, "flannel-iptables").Save(report.Folder(filepath.Join(dir, "one")))).To(Succeed())
		g.Expect(second.Save(report.Folder(filepath.Join(dir, "further", "down")))).To(Succeed())
		outcomes, err := matrix.Collect(twoJobs(g), dir)
		g.Expect(outcomes.Gate().Verdict(), err).To(Equal(test.verdict), name)
		g.Expect(printed(g, outcomes)).To(MatchRegexp(test.says), name)
		g.Expect(outcomes.Gate().Set().Gate().Verdict()).To(Equal(test.verdict), "the page must agree: "+name)
	}
}

func TestARunOnAnExistingClusterIsNoResultForTheGate(t *testing.T) {
	g := NewWithT(t)
	dir := t.TempDir()
	run := passing(g, "flannel-iptables")
	run.Images = report.ExistingCluster
	g.Expect(run.Save(report.Folder(dir))).To(Succeed())
	jobs, err := matrix.Plan(matrix.Selection{Profiles: []string{run.Profile}, Headline: true}, catalogue(g))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(matrix.Collect(jobs, dir)).To(ConsistOf(HaveField("Trouble", "there is no report of it: the run of that name was on an existing cluster")))
}

func TestTheGateRefusesAReportThatItCannotRead(t *testing.T) {
	for text, complaint := range map[string]string{
		`{"schemaVersion": 1, "scenarios": [`:                       "damaged or cut short",
		`{"schemaVersion": 2, "scenarios": {}}`:                     "use a newer one",
		`{"scenarios": []}`:                                         "no schemaVersion",
		`{"schemaVersion": 1, "scenarios": [{"verdict": "flaky"}]}`: `unknown verdict "flaky"`,
	} {
		g := NewWithT(t)
		dir := t.TempDir()
		g.Expect(os.WriteFile(filepath.Join(dir, report.File), []byte(text), 0o600)).To(Succeed())
		g.Expect(matrix.Collect(twoJobs(g), dir)).Error().To(MatchError(ContainSubstring(complaint)))
	}
}

func TestARunIsJudgedByItsOwnReportAndItsOwnEnd(t *testing.T) {
	g := NewWithT(t)
	dir := t.TempDir()
	stale := passing(g, "flannel-iptables")
	fresh := passing(g, "flannel-nftables")
	stale.Began = time.Now().Add(-time.Hour)
	fresh.Began = time.Now().Add(time.Hour)
	g.Expect(stale.Save(report.Folder(filepath.Join(dir, "flannel-iptables-v1.37.2")))).To(Succeed())
	g.Expect(fresh.Save(report.Folder(filepath.Join(dir, "flannel-nftables-v1.37.2")))).To(Succeed())

	var log strings.Builder
	outcomes := matrix.Runner{
		Program: []string{"sh", "-c", `echo "$1"; echo the engine is gone > "${7#--error-file=}"; echo netdrill: noise >&2; exit 2`}, Artifacts: dir, AtOnce: 1, Out: &log,
	}.Run(t.Context(), twoJobs(g))
	g.Expect(log.String()).To(ContainSubstring("flannel-nftables-1.37 | --profile=flannel-nftables\n"))
	g.Expect(printed(g, outcomes)).To(HaveSuffix("flannel-iptables-1.37: could not run: the engine is gone\n" +
		"flannel-nftables-1.37: did not end cleanly: the engine is gone\nINCONCLUSIVE: 0 of 2 runs passed\n"))
}

func TestTextStaysTextInMarkdown(t *testing.T) {
	g := NewWithT(t)
	outcomes := matrix.Outcomes{{Job: twoJobs(g)[0], Trouble: "<img src=x> | [a](b) `c`\r\n# d"}}
	g.Expect(outcomes.Gate().Summary().Markdown()).To(ContainSubstring("\\<img src=x\\> \\| \\[a\\](b) \\`c\\` \\# d\n"))
}
