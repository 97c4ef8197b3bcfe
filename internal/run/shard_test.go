package run

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/report"
)

// mixedCatalogue has scenarios with recorded durations, some without, and one that the default profile skips.
func mixedCatalogue() []Scenario {
	scenarios := []Scenario{{ID: "node-loss/control-plane", Disruptive: true, Needs: []profile.Capability{profile.SpareControlPlanes}}}
	for _, id := range []string{"node-loss/kill", "node-loss/runtime-first", "node-loss/statefulset", "proxy/rules-flushed", "wedge/frozen", "own/outage"} {
		scenarios = append(scenarios, Scenario{ID: id, Disruptive: true})
	}
	for _, id := range []string{"affinity/client-ip", "service/hairpin", "udp/flow-service-deleted"} {
		scenarios = append(scenarios, Scenario{ID: id})
	}
	for i := range 9 {
		scenarios = append(scenarios, Scenario{ID: fmt.Sprint("own/gentle-", i)})
	}
	return scenarios
}

func shardOf(scenarios []Scenario, options Options, index, count int) plan {
	options.Shard = report.Shard{Index: index, Count: count}
	from := &scriptedProvider{}
	p := plan{Options: options, provider: from, cluster: from.Describe(), scenarios: scenarios, selection: IDs(scenarios), catalogueSize: len(scenarios)}
	p.scenarios = p.share()
	return p
}

func TestShardsHaveEachScenarioOnceWhateverTheSeedAndTheMachine(t *testing.T) {
	g := NewWithT(t)
	catalogue := mixedCatalogue()
	reversed := slices.Clone(catalogue)
	slices.Reverse(reversed)
	for count := 1; count <= len(catalogue)+1; count++ {
		var all []string
		for index := 1; index <= count; index++ {
			p := shardOf(catalogue, Options{Seed: 1, Parallel: 1}, index, count)
			g.Expect(IDs(shardOf(reversed, Options{Seed: 2, Parallel: 8}, index, count).scenarios)).To(ConsistOf(IDs(p.scenarios)))
			busy := len(p.playable()) > 0
			g.Expect(busy).To(Equal(index < len(catalogue)), "no shard is idle while there are scenarios to go round: %s", p.Shard)
			all = append(all, IDs(p.scenarios)...)
		}
		g.Expect(all).To(ConsistOf(IDs(catalogue)))
	}
}

func TestShardsAreEvenInEachKindOfScenario(t *testing.T) {
	for _, disruptive := range []bool{true, false} {
		var loads []time.Duration
		var longest time.Duration
		for index := 1; index <= 3; index++ {
			var load time.Duration
			for _, scenario := range shardOf(mixedCatalogue(), Options{}, index, 3).playable() {
				if scenario.Disruptive == disruptive {
					load += scenario.expectedDuration()
					longest = max(longest, scenario.expectedDuration())
				}
			}
			loads = append(loads, load)
		}
		NewWithT(t).Expect(slices.Max(loads)-slices.Min(loads)).To(BeNumerically("<", longest), "%v", loads)
	}
}

func TestShardsShareAFolderAndJoinIntoOneRunForEachRepeat(t *testing.T) {
	g := NewWithT(t)
	options := Options{Artifacts: t.TempDir(), Repeat: 2}
	scenarios := []Scenario{passing(t, "test/one"), passing(t, "test/two")}
	for index, verdict := range map[int]check.Verdict{1: check.Pass, 2: check.Pass, 3: check.Skipped} {
		p := shardOf(scenarios, options, index, 3)
		final, err := p.carryOut(t.Context(), io.Discard)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(final.Outcome()).To(Equal(verdict))
		g.Expect(final.Gate()).To(Equal(check.Pass))
		g.Expect(final.Result()).To(ContainSubstring("left out; only shard %d/3", index))
		g.Expect(slices.Contains(p.provider.(*scriptedProvider).calls, "Provide")).To(Equal(verdict == check.Pass), "an idle shard boots nothing")
	}
	runs, problems := report.Find(options.Artifacts)
	g.Expect(problems).To(BeEmpty())
	joined := report.JoinShards(runs)
	g.Expect(joined).To(HaveLen(2))
	for _, run := range joined {
		g.Expect(run.Problems()).To(BeEmpty())
		g.Expect(run.Result()).To(ContainSubstring("scenarios: 2 played, 0 skipped; probed"))
	}
}

func TestARunReplacesTheEarlierOnesButForTheOtherShardsOfItsSplit(t *testing.T) {
	g := NewWithT(t)
	options := Options{Artifacts: t.TempDir(), Repeat: 1}
	t.Chdir(options.Artifacts)
	for _, step := range []struct {
		index, count int
		folders      []string
	}{
		{0, 0, []string{"mine-"}},
		{1, 2, []string{"mine--shard-1-of-2"}},
		{2, 2, []string{"mine--shard-1-of-2", "mine--shard-2-of-2"}},
		{1, 3, []string{"mine--shard-1-of-3"}},
		{0, 0, []string{"mine-"}},
	} {
		p := shardOf([]Scenario{passing(t, "test/one"), passing(t, "test/two")}, options, step.index, step.count)
		g.Expect(p.carryOut(t.Context(), io.Discard)).Error().NotTo(HaveOccurred())
		g.Expect(filepath.Glob("*")).To(Equal(step.folders))
	}
}

func TestAShardThatCannotStartSparesTheOtherShardsOfItsSplit(t *testing.T) {
	g := NewWithT(t)
	options := Options{Artifacts: t.TempDir(), Repeat: 1, Profile: "absent.yaml"}
	for index := 1; index <= 2; index++ {
		p := shardOf([]Scenario{passing(t, "test/one"), passing(t, "test/two")}, options, index, 2)
		g.Expect(p.carryOut(t.Context(), io.Discard)).Error().NotTo(HaveOccurred())
	}
	g.Expect(options.Predecessors()).To(HaveLen(2))
	options.Shard = report.Shard{Index: 2, Count: 2}
	g.Expect(Supersede(options.Artifacts, options.Predecessors(), "no engine")).To(ConsistOf(BeEquivalentTo(filepath.Join(options.Artifacts, "mine--shard-2-of-2"))))
	g.Expect(report.JoinShards(SavedRuns(options.Artifacts))[0].Problems()).To(ConsistOf("the run did not start: no engine"))
}
