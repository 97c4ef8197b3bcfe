package main

import (
	"fmt"
	"slices"
	"time"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/internal/report"
)

// phases says where a run's time went.
func phases(run *report.Run) (report.Summary, error) {
	summary := report.Summary{
		Rows:   [][]string{{"Seconds", "Set-up", "Under test", "Start and clean-up", "Probes"}},
		Legend: "Set-up lasts until the first cause after the baseline. Under test includes holding the last state.",
	}
	var played []history.Period
	for _, s := range run.Scenarios {
		if s.Verdict == check.Skipped {
			continue
		}
		h, err := history.Load(s.Folder.History(s.ID))
		if err != nil {
			return summary, err
		}
		tested := h.Ended
		probes := 0
		for _, claim := range h.Claims {
			if began := claim.Cause.Began; claim.Kind != history.Baseline && !began.IsZero() && began.Before(tested) {
				tested = began
			}
		}
		for _, stream := range h.Streams {
			probes += len(stream.Samples)
		}
		period := periodOf(s, h)
		played = append(played, period)
		summary.Rows = append(summary.Rows, []string{
			s.ID, tenths(tested.Sub(h.Began)), tenths(h.Ended.Sub(tested)), tenths(period.Until.Sub(h.Ended)), fmt.Sprint(probes),
		})
	}
	playing := covered(played).Seconds()
	summary.Conclusion = fmt.Sprintf("The run took %.0fs: %.0fs to boot, %.0fs in scenarios, and %.0fs in checks, readiness gates and removal.",
		run.Seconds, run.Boot.Seconds, playing, run.Seconds-run.Boot.Seconds-playing)
	return summary, nil
}

// periodOf returns when a scenario was played, with its process's start and its clean-up.
func periodOf(s report.Scenario, h *history.History) history.Period {
	return history.Period{From: h.Began, Until: h.Began.Add(time.Duration(s.Seconds * float64(time.Second)))}
}

// covered counts the time that periods share only once.
func covered(periods []history.Period) (total time.Duration) {
	slices.SortFunc(periods, func(a, b history.Period) int { return a.From.Compare(b.From) })
	var reached time.Time
	for _, period := range periods {
		if period.Until.After(reached) {
			total += min(period.Until.Sub(period.From), period.Until.Sub(reached))
			reached = period.Until
		}
	}
	return total
}

func tenths(d time.Duration) string { return fmt.Sprintf("%.1f", d.Seconds()) }
