// Command durations rewrites the scenarios' recorded durations from the runs below some folders. It reads the
// catalogue, as `netdrill list --json` prints it, from its standard input.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"math"
	"os"
	"slices"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/internal/base/atomicfile"
	"github.com/netdrill/netdrill/internal/report"
	"github.com/netdrill/netdrill/internal/run/durations"
)

const file = "internal/run/durations/durations.json"

func main() {
	log.SetFlags(0)
	if err := rewrite(os.Args[1:]); err != nil {
		log.Fatal("durations: ", err)
	}
}

func rewrite(dirs []string) error {
	var catalogue struct {
		Scenarios []struct {
			ID         string
			Background bool
		}
	}
	if err := json.NewDecoder(os.Stdin).Decode(&catalogue); err != nil {
		return fmt.Errorf("read the catalogue: %w", err)
	}
	runs, problems := report.FindSome(dirs...)
	if len(problems) > 0 {
		return errors.Join(problems...)
	}
	secondsByID := map[string]int{}
	for _, scenario := range catalogue.Scenarios {
		telling := runs
		if scenario.Background { // it lasts as long as its neighbours, so only a run without any shows its own time
			telling = slices.DeleteFunc(slices.Clone(runs), func(run *report.Run) bool { return len(run.Scenarios) > 1 })
		}
		if seconds, known := usualSeconds(scenario.ID, telling); known {
			secondsByID[scenario.ID] = seconds
		} else {
			log.Printf("no run played %s to its end, so it has no duration yet", scenario.ID)
		}
	}
	text, err := json.MarshalIndent(secondsByID, "", "  ")
	if err != nil {
		return err
	}
	return atomicfile.Write(file, append(text, '\n'))
}

// usualSeconds returns the median time of the runs that played a scenario to its end, and not beside others that it
// waited for. Without any, it returns what is recorded already.
func usualSeconds(id string, runs []*report.Run) (seconds int, known bool) {
	var times []float64
	for _, run := range runs {
		scenario, _ := run.Scenario(id) // an absent scenario has no verdict
		ended := scenario.Verdict == check.Pass || scenario.Verdict == check.KnownDeviation
		if ended && len(scenario.SharedWith) == 0 {
			times = append(times, scenario.Seconds)
		}
	}
	if len(times) == 0 {
		earlier, recorded := durations.Of(id)
		return int(earlier.Seconds()), recorded
	}
	slices.Sort(times)
	return int(math.Ceil(times[(len(times)-1)/2])), true
}
