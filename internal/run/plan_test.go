package run

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/base/atomicfile"
	"github.com/netdrill/netdrill/internal/provider"
	"github.com/netdrill/netdrill/internal/provider/environment"
	"github.com/netdrill/netdrill/internal/provider/existing"
	"github.com/netdrill/netdrill/internal/report"
)

func TestTheHeadlineOnAnExistingClusterHasTheCanary(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	kubeconfig := filepath.Join(dir, "kubeconfig")
	g.Expect(os.WriteFile(kubeconfig, []byte(`{"current-context": "staging", "contexts": [{"name": "staging", "context": {"cluster": "c"}}],
		"clusters": [{"name": "c", "cluster": {"server": "https://127.0.0.1:1"}}]}`), 0o600)).To(Succeed())
	catalogue := []Scenario{{ID: "dns/one", Headline: true}, {ID: "udp/two"}, {ID: Canary}, {ID: "wedge/frozen", Headline: true, Disruptive: true}}

	p, err := Options{Headline: true, Existing: existing.Target{Kubeconfig: kubeconfig, AgentImage: "agent"}}.plan(catalogue)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(IDs(p.playable())).To(Equal([]string{"dns/one", Canary}))
	g.Expect(p.setup()).To(And(HaveField("Existing", true), HaveField("Headline", true), HaveField("PredictedSkips", []string{"wedge/frozen"})))
	g.Expect(catalogue[2].Headline).To(BeFalse(), "it is a headline scenario only there")
}

func TestTheCommandToRunAgainRepeatsTheRunElsewhere(t *testing.T) {
	g := NewWithT(t)
	builtIn, err := profile.Load(profile.Default)
	g.Expect(err).NotTo(HaveOccurred())
	options := Options{Profile: "my stack.yaml", Kubernetes: "1.37", Images: "built", Artifacts: "_artifacts", Keep: true, Skip: "^dns/", Shard: report.Shard{Index: 2, Count: 4}}
	from, err := options.newProvider(builtIn)
	g.Expect(err).NotTo(HaveOccurred())
	p := plan{Options: options, cluster: from.Describe()}
	in := &round{Run: report.Run{Seed: 7, Began: time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)}}
	g.Expect(p.again(Scenario{ID: "udp/one"}, in)).To(HaveSuffix(
		" run --profile 'my stack.yaml' --k8s v1.37.2 --images built --focus '^udp/one$' --seed 7 --artifacts _again/20260102-030405-7-udp-one --keep"))

	p.Make = true
	g.Expect(p.again(Scenario{ID: "script/bug", Program: &Program{Script: "bug.yaml"}}, in)).To(Equal(
		"make e2e PROFILE='my stack.yaml' K8S=v1.37.2 IMAGES=built SCRIPT=bug.yaml SEED=7 ARTIFACTS=_again/20260102-030405-7-script-bug KEEP=1"))
}

func TestWhatWasNotReadFromTheClusterIsMarkedAsAssumed(t *testing.T) {
	g := NewWithT(t)
	mine := profile.Profile{Name: "mine", ProxyMode: profile.IPTables, Timings: profile.Timings{SyncPeriod: 30 * time.Second}}
	r, err := newResults(plan{Options: Options{Artifacts: t.TempDir(), Repeat: 1}, cluster: provider.Description{Profile: mine}}, time.Now(), func(err error) { t.Error(err) })
	g.Expect(err).NotTo(HaveOccurred())

	r.booted(provider.Provided{Cluster: &cluster.Cluster{}, Facts: environment.Facts{Settings: map[string]string{"proxyMode": "nftables"}}})
	saved, err := report.Load(r.folder)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(saved.Environment).To(And(HaveKeyWithValue("proxyMode", "nftables"), HaveKeyWithValue("syncPeriod", "30s (assumed)")))
}

func TestARunThatStartsRemovesTheReportsThatWereSetAside(t *testing.T) {
	g := NewWithT(t)
	p := plan{Options: Options{Artifacts: t.TempDir(), Repeat: 2}, cluster: provider.Description{Profile: profile.Profile{Name: "mine"}}, scenarios: []Scenario{{ID: "udp/one"}}}
	r, err := newResults(p, time.Now(), func(err error) { t.Error(err) })
	g.Expect(err).NotTo(HaveOccurred())
	for _, in := range r.rounds {
		r.record(in, report.Scenario{ID: "udp/one", Verdict: "pass"})
	}
	g.Expect(Supersede(p.Artifacts, SavedRuns(p.Artifacts), "no engine")).To(ConsistOf(r.folder))
	g.Expect(report.Load(r.folder.Repeat(2))).To(HaveField("StartError", HavePrefix("no engine")))

	p.Repeat = 1
	g.Expect(newResults(p, time.Now(), nil)).NotTo(BeNil())
	g.Expect(filepath.Glob(r.folder.File("*"))).To(ConsistOf(r.folder.File(report.File), r.folder.File(report.JUnitFile), r.folder.File(report.PageFile)))
}

func TestARunDoesNotReplaceAnotherToolsReport(t *testing.T) {
	g := NewWithT(t)
	p := plan{Options: Options{Artifacts: t.TempDir(), Repeat: 1}, cluster: provider.Description{Profile: profile.Profile{Name: "mine", Kubernetes: "v1.37.2"}}}
	file := filepath.Join(p.Artifacts, "mine-v1.37.2", report.JUnitFile)
	g.Expect(atomicfile.Write(file, []byte("<testsuites/>"))).To(Succeed())
	g.Expect(newResults(p, time.Now(), nil)).Error().To(MatchError(ContainSubstring("netdrill did not write")))
	g.Expect(os.ReadFile(file)).To(BeEquivalentTo("<testsuites/>"))
}
