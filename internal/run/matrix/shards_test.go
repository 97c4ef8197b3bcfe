package matrix_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/internal/report"
	"github.com/netdrill/netdrill/internal/run"
	"github.com/netdrill/netdrill/internal/run/matrix"
)

// saveShard saves a pass of one half of the headline scenarios of flannel-iptables.
func saveShard(g Gomega, dir string, index int) {
	options := run.Options{Profile: "flannel-iptables", Images: "built", Headline: true, Shard: report.Shard{Index: index, Count: 2}}
	recorded, err := options.Setup(catalogue(g))
	g.Expect(err).NotTo(HaveOccurred())
	own, err := options.Scenarios(catalogue(g))
	g.Expect(err).NotTo(HaveOccurred())
	shard := passing(g, options.Profile)
	shard.Setup = &recorded
	shard.Scenarios = slices.DeleteFunc(shard.Scenarios, func(s report.Scenario) bool { return !slices.Contains(run.IDs(own), s.ID) })
	g.Expect(shard.Save(report.Folder(filepath.Join(dir, "flannel-iptables-v1.37.2"+options.Shard.Suffix())))).To(Succeed())
}

func TestTheGateJoinsShardsAndNoticesAMissingOne(t *testing.T) {
	g := NewWithT(t)
	dir := t.TempDir()
	gated := func() string {
		outcomes, err := matrix.Collect(twoJobs(g)[:1], dir)
		g.Expect(err).NotTo(HaveOccurred())
		return printed(g, outcomes)
	}
	saveShard(g, dir, 1)
	g.Expect(gated()).To(HaveSuffix("shard 2/2 is missing\nINCONCLUSIVE: 0 of 1 runs passed\n"))
	saveShard(g, dir, 2)
	g.Expect(gated()).To(ContainSubstring("\nPASS: 1 of 1 runs passed"))

	second, err := matrix.Plan(matrix.Selection{Profiles: []string{"flannel-iptables"}, Headline: true, Shard: report.Shard{Index: 2, Count: 2}}, catalogue(g))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(matrix.SupersedeEarlier(second, dir)).To(Succeed())
	g.Expect(gated()).To(ContainSubstring("did not start"))
	g.Expect(run.SavedRuns(dir)).To(ConsistOf(HaveField("Verdict", check.Pass), HaveField("Verdict", check.Inconclusive)))
}

func TestTheWorkflowsGetNoEmptyShard(t *testing.T) {
	g := NewWithT(t)
	jobs, err := matrix.ForWorkflows(matrix.Selection{Headline: true}, 4, catalogue(g))
	g.Expect(err).NotTo(HaveOccurred())
	shards := map[string][]string{}
	for _, job := range jobs {
		shards[job.Name] = append(shards[job.Name], job.Shard.String())
	}
	g.Expect(shards).To(HaveKeyWithValue("flannel-iptables-1.37-built", []string{"1/2", "2/2"}))
	g.Expect(shards).To(HaveKeyWithValue("stock-flannel-iptables-1.37-built", []string{""}))
}

func TestAMatrixThatEndsEarlyStartsNoFurtherRun(t *testing.T) {
	for why, conduct := range map[string]run.Conduct{
		"--fail-fast ended the matrix": {FailFast: true},
		"the --timeout of 1s ran out":  {Timeout: time.Second},
	} {
		g := NewWithT(t)
		var log strings.Builder
		runner := matrix.Runner{Program: []string{"sh", "-c", `echo "$@"; sleep 0.6; exit 2`}, Artifacts: t.TempDir(), AtOnce: 1, Conduct: conduct, Out: &log}
		outcomes := runner.Run(t.Context(), twoJobs(g))
		g.Expect(log.String()).To(ContainSubstring("--fail-fast=%t --timeout=%s", conduct.FailFast, conduct.Timeout))
		g.Expect(outcomes[1].Trouble).To(Equal("not run: " + why))
	}
}
