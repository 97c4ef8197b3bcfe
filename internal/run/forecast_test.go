package run

import (
	"fmt"
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

func TestTheTimeLeftFollowsThePaceAndHowManyPlayAtOnce(t *testing.T) {
	// Each of 60 gentle scenarios is expected to take 20 s, and each of 3 disruptive ones 40 s.
	var scenarios []Scenario
	for i := range 63 {
		scenarios = append(scenarios, Scenario{ID: fmt.Sprint("own/", i), Disruptive: i >= 60})
	}
	for name, test := range map[string]struct {
		atOnce int
		each   time.Duration
		want   string
	}{
		"as recorded":     {1, 20 * time.Second, "30 of 63, about 12m left"},
		"half as fast":    {1, 40 * time.Second, "30 of 63, about 22m left"},
		"three at a time": {3, 20 * time.Second, "30 of 63, about 5m left"},
	} {
		f := newForecast(batchesOf(scenarios, true), 1)
		now := time.Now()
		var said string
		for first := 0; first < 30; first += test.atOnce {
			playing := scenarios[first : first+test.atOnce]
			for _, scenario := range playing {
				f.begin(scenario.ID, now)
			}
			now = now.Add(test.each)
			for _, scenario := range playing {
				said = f.end(scenario.ID, now)
			}
		}
		NewWithT(t).Expect(said).To(Equal(test.want), name)
	}
}

func TestABackgroundScenarioAddsTimeOnlyIfItOutlastsTheOthers(t *testing.T) {
	for others, want := range map[int]string{1: "about 20s left", 4: "about 60s left"} {
		scenarios := []Scenario{{ID: "own/background", Background: true}}
		for i := range others {
			scenarios = append(scenarios, Scenario{ID: fmt.Sprint("own/", i)})
		}
		f, now := newForecast(batchesOf(scenarios, true), 1), time.Now()
		f.begin("own/0", now)
		NewWithT(t).Expect(f.end("own/0", now.Add(20*time.Second))).To(HaveSuffix(want))
	}
}
