package cli_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/internal/base/atomicfile"
	"github.com/netdrill/netdrill/internal/report"
	"github.com/netdrill/netdrill/internal/report/html"
)

// The folders of earlier runs that passed.
const (
	usual    = "flannel-iptables-v1.37.2"
	older    = "flannel-iptables-v1.36.8"
	nftables = "flannel-nftables-v1.37.2"
	mine     = "mine-v1.37.2"
	staging  = "existing-v1.37.2"
)

func saveEarlierRuns(g Gomega) []string {
	runs := []*report.Run{
		{Profile: "flannel-iptables", Kubernetes: "v1.37.2"},
		{Profile: "flannel-iptables", Kubernetes: "v1.36.8"},
		{Profile: "flannel-nftables", Kubernetes: "v1.37.2"},
		{Profile: "mine", Kubernetes: "v1.37.2", Setup: &report.Setup{ProfileReference: "./broken.yaml"}},
		{Profile: "existing", Kubernetes: "v1.37.2", Images: report.ExistingCluster},
	}
	var names []string
	for _, run := range runs {
		name := run.Profile + "-" + run.Kubernetes
		f := report.Folder(filepath.Join("out", name))
		run.Scenarios = []report.Scenario{{ID: "udp/one", Verdict: check.Pass}}
		g.Expect(run.Save(f)).To(Succeed())
		g.Expect(atomicfile.Write(f.File(report.PageFile), []byte("the earlier page"))).To(Succeed())
		g.Expect(atomicfile.Write(f.History("udp/one"), nil)).To(Succeed())
		names = append(names, name)
	}
	return names
}

func withoutAnEngine(t *testing.T) {
	t.Helper()
	dir := t.TempDir()
	t.Chdir(dir)
	t.Setenv("NETDRILL_CACHE", t.TempDir())
	t.Setenv("DOCKER_HOST", "unix://"+filepath.Join(dir, "no-engine.sock"))
}

func TestARunThatCannotStartLeavesNoEarlierPassInItsPlace(t *testing.T) {
	for args, superseded := range map[string][]string{
		"run":                           {usual},
		"run --k8s 1.36":                {older},
		"run --k8s latest":              {usual, older},
		"run --repeat many":             {usual},
		"run --kep":                     {usual},
		"run --profile broken.yaml":     {mine},
		"run --profile flanel-iptables": {usual, older, nftables, mine},
		"run --kubeconfig absent":       {staging},
		"run --kubeconfig=":             {staging},
		"replay absent.yaml":            {usual},
		"explore --for 0s":              {usual},
		"matrix --jobs 0":               {usual, nftables},
		"matrix --profile flannel-nftables,broken.yaml": {nftables, mine},
	} {
		t.Run(args, func(t *testing.T) {
			g := NewWithT(t)
			withoutAnEngine(t)
			g.Expect(os.WriteFile("broken.yaml", []byte("name: ["), 0o600)).To(Succeed())
			names := saveEarlierRuns(g)

			status, _, stderr := execute(append(strings.Fields(args), "--artifacts", "out")...)
			g.Expect(status).To(Equal(2))
			for _, name := range names {
				f := report.Folder(filepath.Join("out", name))
				g.Expect(f.History("udp/one")).To(BeARegularFile())
				if !slices.Contains(superseded, name) {
					g.Expect(report.Load(f)).To(HaveField("Verdict", check.Pass), name)
					continue
				}
				g.Expect(stderr).To(ContainSubstring("The earlier pass in %s no longer counts", f))
				g.Expect(report.Load(f)).To(HaveField("Verdict", check.Inconclusive), name)
				g.Expect(os.ReadFile(f.File(report.JUnitFile))).To(And(ContainSubstring("[run/start]"), ContainSubstring("<error")))
				g.Expect(os.ReadFile(f.File(report.PageFile))).To(ContainSubstring("The run did not start."))
				g.Expect(os.ReadFile(f.File(report.PageFile + ".superseded"))).To(BeEquivalentTo("the earlier page"))
			}
		})
	}
}

func TestTheGateSaysWhyTheLastRunDidNotStart(t *testing.T) {
	g := NewWithT(t)
	withoutAnEngine(t)
	saveEarlierRuns(g)
	execute("run", "--artifacts=out")
	status, stdout, _ := execute("gate", "--profile=flannel-iptables", "--focus=^udp/one$", "out")
	g.Expect(status).To(Equal(2))
	g.Expect(stdout).To(MatchRegexp("the run did not start: .*no-engine.sock does not answer"))
}

func TestARunThatCannotStartLeavesAnEarlierFailureAsItIs(t *testing.T) {
	g := NewWithT(t)
	f := report.Folder(filepath.Join("_artifacts", usual))
	withoutAnEngine(t)
	failed := &report.Run{Profile: "flannel-iptables", Kubernetes: "v1.37.2", Scenarios: []report.Scenario{{ID: "udp/one", Verdict: check.Fail}}}
	g.Expect(failed.Save(f)).To(Succeed())
	execute("run")
	g.Expect(report.Load(f)).To(HaveField("Verdict", check.Fail))
}

func TestAMatrixThatCannotStartSetsItsPageAside(t *testing.T) {
	g := NewWithT(t)
	withoutAnEngine(t)
	saveEarlierRuns(g)
	g.Expect(html.Save(report.Set{}, "out")).To(Succeed())
	execute("matrix", "--artifacts=out", "--focus=(")
	g.Expect(filepath.Glob("out/report.*")).To(ConsistOf("out/report.html.superseded"))
}

func TestAMatrixLeavesAnotherToolsPageAlone(t *testing.T) {
	g := NewWithT(t)
	withoutAnEngine(t)
	g.Expect(atomicfile.Write("out/report.html", []byte("coverage"))).To(Succeed())
	status, _, stderr := execute("matrix", "--artifacts=out", "--profile=flannel-iptables", "--focus=^udp/one$")
	g.Expect(status).To(Equal(2))
	g.Expect(stderr).To(ContainSubstring("netdrill did not write out/report.html"))
	g.Expect(os.ReadFile("out/report.html")).To(BeEquivalentTo("coverage"))
}
