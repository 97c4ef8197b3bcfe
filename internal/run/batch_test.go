package run

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

// sharingCatalogue has disruptive scenarios that are each expected to take 40 s.
func sharingCatalogue() []Scenario {
	return []Scenario{
		{ID: "own/first", Disruptive: true},
		{ID: "loss/a", Disruptive: true, SharesNodeLoss: true},
		{ID: "own/second", Disruptive: true},
		{ID: "loss/b", Disruptive: true, SharesNodeLoss: true},
		{ID: "loss/c", Disruptive: true, SharesNodeLoss: true},
	}
}

func TestScenariosThatShareALossPlayInThePlaceOfTheFirst(t *testing.T) {
	for mayShare, want := range map[bool][][]string{
		true:  {{"own/first"}, {"loss/a", "loss/b", "loss/c"}, {"own/second"}},
		false: {{"own/first"}, {"loss/a"}, {"own/second"}, {"loss/b"}, {"loss/c"}},
	} {
		var got [][]string
		for _, scenarios := range batchesOf(sharingCatalogue(), mayShare) {
			got = append(got, IDs(scenarios))
		}
		NewWithT(t).Expect(got).To(Equal(want))
	}
}

func TestScenariosThatShareALossFallToOneShardOnAnyMachine(t *testing.T) {
	for _, parallel := range []int{0, 1} {
		first := shardOf(sharingCatalogue(), Options{Parallel: parallel}, 1, 3)
		NewWithT(t).Expect(IDs(first.scenarios)).To(ConsistOf("loss/a", "loss/b", "loss/c"))
	}
}

func TestASharedLossCountsOnceInTheTimeLeft(t *testing.T) {
	g := NewWithT(t)
	batches := batchesOf(sharingCatalogue(), true)
	f := newForecast(batches, 1)
	now := time.Now()
	shared := batches[1]
	for _, scenario := range shared {
		f.begin(scenario.ID, now)
	}
	now = now.Add(shared.expectedDuration())
	g.Expect(f.end("loss/a", now)).To(Equal("1 of 5"))
	g.Expect(f.end("loss/b", now)).To(Equal("2 of 5"))
	g.Expect(f.end("loss/c", now)).To(Equal("3 of 5, about 80s left"))
}
