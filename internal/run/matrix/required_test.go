package matrix_test

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/internal/report"
	"github.com/netdrill/netdrill/internal/run/matrix"
)

// gate judges one run as the headline scenarios of flannel-iptables.
func gate(t *testing.T, run *report.Run) matrix.Outcomes {
	t.Helper()
	g := NewWithT(t)
	dir := t.TempDir()
	g.Expect(run.Save(report.Folder(dir))).To(Succeed())
	outcomes, err := matrix.Collect(twoJobs(g)[:1], dir)
	g.Expect(err).NotTo(HaveOccurred())
	return outcomes
}

func TestTheGateRefusesARunOfAnotherProfileWithTheSameName(t *testing.T) {
	for settings, difference := range map[string]string{
		"cni: {name: ptp}":                         "cni.name is ptp, not flannel",
		"proxyMode: nftables":                      "proxyMode is nftables, not iptables",
		"deadlines: {programming: 600s}":           "deadlines.programming is 10m0s, not unset",
		"timings: {nodeMonitorGrace: 50s}":         "timings.nodeMonitorGrace is 50s, not 10s",
		"nodeSetup: [{nodes: [all], run: 'date'}]": "nodeSetup is a list of 1",
	} {
		g := NewWithT(t)
		file := filepath.Join(t.TempDir(), "namesake.yaml")
		g.Expect(os.WriteFile(file, []byte("name: flannel-iptables\nextends: flannel-iptables\n"+settings), 0o600)).To(Succeed())
		run := passing(g, file)
		run.Profile = "flannel-iptables"
		outcomes := gate(t, run)
		g.Expect(outcomes.Gate().Verdict()).To(Equal(check.Inconclusive), settings)
		g.Expect(printed(g, outcomes)).To(ContainSubstring("it is not the run that is required: " + difference))
	}
}

func TestTheGateRefusesARunThatCannotStandForItsJob(t *testing.T) {
	for complaint, spoil := range map[string]func(*report.Run){
		"netdrill is v0.0.1, not ":    func(r *report.Run) { r.Setup.Netdrill = "v0.0.1" },
		"did not record what was run": func(r *report.Run) { r.Setup = nil },
		"it skipped what its profile can play: wedge/frozen": func(r *report.Run) {
			r.Scenarios[1].Verdict = check.Skipped
			r.Setup.PredictedSkips = []string{"wedge/frozen"}
		},
		"booted it: proxyMode is nftables, not iptables": func(r *report.Run) { r.Drift = []string{"proxyMode is nftables, not iptables"} },
	} {
		g := NewWithT(t)
		run := passing(g, "flannel-iptables")
		spoil(run)
		outcomes := gate(t, run)
		g.Expect(outcomes.Gate().Verdict()).To(Equal(check.Inconclusive), complaint)
		g.Expect(outcomes.Gate().Set().Gate().Verdict()).To(Equal(check.Inconclusive), complaint)
		g.Expect(printed(g, outcomes)).To(ContainSubstring(complaint))
	}
}

func TestTheGateAcceptsASkipThatTheProfilePredicts(t *testing.T) {
	g := NewWithT(t)
	jobs, err := matrix.Plan(matrix.Selection{Profiles: []string{"flannel-iptables"}, Focus: "^node-loss/(kill|control-plane)$"}, catalogue(g))
	g.Expect(err).NotTo(HaveOccurred())
	run := passing(g, "flannel-iptables")
	run.Scenarios[1] = report.Scenario{ID: "node-loss/control-plane", Verdict: check.Skipped}
	g.Expect(matrix.Outcomes{{Job: jobs[0], Run: run}}.Gate().Verdict()).To(Equal(check.Pass))
}

func TestAMatrixOfOnlyKnownBugsDoesNotSayPass(t *testing.T) {
	g := NewWithT(t)
	run := passing(g, "flannel-iptables")
	run.Scenarios[0].Verdict = check.KnownDeviation
	run.Scenarios[1].Verdict = check.KnownDeviation
	outcomes := gate(t, run)
	g.Expect(report.ExitStatus(outcomes.Gate().Verdict())).To(BeZero())
	g.Expect(printed(g, outcomes)).To(ContainSubstring("\nKNOWN-DEVIATION: a known bug was reproduced in 1 of 1 runs;"))
}

func TestAMatrixThatIsCutShortLeavesNoEarlierPassForTheGate(t *testing.T) {
	g := NewWithT(t)
	dir := t.TempDir()
	for _, name := range []string{"flannel-iptables", "flannel-nftables", "cilium-ebpf"} {
		g.Expect(passing(g, name).Save(report.Folder(filepath.Join(dir, name+"-v1.37.2")))).To(Succeed())
	}
	g.Expect(matrix.SupersedeEarlier(twoJobs(g), dir)).To(Succeed())
	outcomes, err := matrix.Collect(twoJobs(g), dir)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(printed(g, outcomes)).To(HaveSuffix("did not start: its matrix has not come to it, or could not start it\nINCONCLUSIVE: 0 of 2 runs passed\n"))
	g.Expect(report.Load(report.Folder(filepath.Join(dir, "cilium-ebpf-v1.37.2")))).To(HaveField("Verdict", check.Pass))
}
