package report_test

import (
	"os"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/internal/report"
)

func passingShard(index int, id string) *report.Run {
	return &report.Run{
		Profile: "mine", Kubernetes: "v1.37.2", Images: "built", Scenarios: []report.Scenario{{ID: id, Verdict: check.Pass}},
		Setup: &report.Setup{Catalogue: 3, Shard: report.Shard{Index: index, Count: 2}, Selection: []string{"udp/one", "udp/two"}},
	}
}

func TestShardsPassOnlyIfTheyAddUp(t *testing.T) {
	for problem, spoil := range map[string]func(*report.Run){
		"shard 2/2 is missing":                          func(r *report.Run) { r.Setup.Shard = report.Shard{} },
		"shard 1/2 is there 2 times":                    func(r *report.Run) { r.Setup.Shard.Index = 1 },
		"in repeat 2, shard 1/2 is missing":             func(r *report.Run) { r.Repeat = 2 },
		"shard 2/3 does not match shard 1/2":            func(r *report.Run) { r.Setup.Shard.Count = 3 },
		"it is of another selection":                    func(r *report.Run) { r.Setup.Selection = []string{"udp/two"} },
		"netdrill is v0.0.1, not unset":                 func(r *report.Run) { r.Setup.Netdrill = "v0.0.1" },
		"proxyMode is nftables, not unset":              func(r *report.Run) { r.Setup.Settings = map[string]string{"proxyMode": "nftables"} },
		"its images are official, not built":            func(r *report.Run) { r.Images = "official" },
		"no shard has udp/two":                          func(r *report.Run) { r.Scenarios = nil },
		"the cluster did not come up: there is no room": func(r *report.Run) { r.Boot.Error = "there is no room" },
	} {
		g := NewWithT(t)
		second := passingShard(2, "udp/two")
		spoil(second)
		set := report.Set{Runs: report.JoinShards([]*report.Run{second, passingShard(1, "udp/one")})}
		g.Expect(set.Gate().Verdict()).To(Equal(check.Inconclusive), problem)
		g.Expect(set.Gate().Summary().Remarks).To(ContainElement(ContainSubstring(problem)))
		g.Expect(report.Merge(set.Runs).Gate()).To(Equal(check.Inconclusive), problem)

		f := report.Folder(t.TempDir())
		g.Expect(set.SaveJUnit(f)).To(Succeed())
		g.Expect(os.ReadFile(f.File(report.JUnitFile))).To(MatchRegexp("<(error|failure) "), problem)
	}
}

func TestAPassSaysHowMuchOfTheCatalogueItCovers(t *testing.T) {
	g := NewWithT(t)
	shards := []*report.Run{passingShard(1, "udp/one"), passingShard(2, "udp/two")}
	conclusion := func(runs []*report.Run) string { return report.Set{Runs: runs}.Gate().Summary().Conclusion }
	g.Expect(conclusion(shards[1:])).To(Equal("PASS: 1 of 1 runs passed; this covers 1 of the 3 scenarios; only shard 2/2"))
	g.Expect(conclusion(report.JoinShards(shards))).To(Equal("PASS: 1 of 1 runs passed; this covers 2 of the 3 scenarios"))

	shards[0].Setup.Catalogue = 2
	g.Expect(conclusion(report.JoinShards(shards))).To(Equal("PASS: 1 of 1 runs passed"))
}

func TestShardsThatPlayedNothingDoNotPassOnceJoined(t *testing.T) {
	g := NewWithT(t)
	shards := []*report.Run{passingShard(1, "udp/one"), passingShard(2, "udp/two")}
	for _, shard := range shards {
		shard.Scenarios[0].Verdict = check.Skipped
		g.Expect(shard.Gate()).To(Equal(check.Inconclusive), "nothing predicted that skip")
		shard.Setup.PredictedSkips = report.IDs(shard)
		g.Expect(shard.Outcome()).To(Equal(check.Skipped))
	}
	g.Expect(report.JoinShards(shards)[0].Gate()).To(Equal(check.Inconclusive))
}
