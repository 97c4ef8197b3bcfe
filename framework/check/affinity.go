package check

import (
	"fmt"
	"math"
	"time"

	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
)

// lapseMargin is how much longer than its time-out affinity may last.
const lapseMargin = time.Second

// returnCount counts, for one target, how often clients came back after their affinity should have lapsed.
type returnCount struct {
	stream   history.Stream
	index    int
	backends int
	times    int
	moved    int
}

// lapses judges whether idle clients are given a backend anew. One may get the same by chance, so only staying
// put more often than luck could explain counts against the cluster.
func lapses(h *history.History, claim history.Claim) []Detail {
	var ordered []*returnCount
	byTarget := map[model.Target]*returnCount{}
	for index, t := range trials(h, claim) {
		r := byTarget[t.stream.Target]
		if r == nil {
			r = &returnCount{stream: t.stream, index: index, backends: len(t.expected.Backends)}
			byTarget[t.stream.Target] = r
			ordered = append(ordered, r)
		}
		for i := 1; i < len(t.samples); i++ {
			before := t.samples[i-1]
			after := t.samples[i]
			idle := after.Start.Sub(before.End()) > t.expected.StickyFor+lapseMargin
			if idle && before.Outcome == history.Answered && after.Outcome == history.Answered {
				r.times++
				if before.Backend.UID != after.Backend.UID {
					r.moved++
				}
			}
		}
	}
	details := make([]Detail, len(ordered))
	for i, r := range ordered {
		details[i] = r.judge()
		details[i].Subject = r.stream.Target.String()
		details[i].Stream = r.index
		details[i].Via = r.stream.Via()
	}
	return details
}

func (r returnCount) judge() Detail {
	text := fmt.Sprintf("gave another backend to %d of %d clients that had been idle", r.moved, r.times)
	switch chanceOfNone := math.Pow(float64(max(r.backends, 1)), -float64(r.times)); {
	case chanceOfNone >= accusationOdds:
		return pending("has seen too few clients come back, %d, to tell", r.times)
	case r.moved == 0:
		return Detail{Verdict: Fail, Violation: AffinityStuck, Text: text}
	default:
		return Detail{Verdict: Pass, Text: text}
	}
}

// agrees judges whether each client's streams all keep the backend that its first one does.
func agrees(h *history.History, claim history.Claim) []Detail {
	first := map[model.Client]history.Identity{}
	return eachStream(h, claim, func(t trial) Detail {
		kept := t.keptBackend()
		if _, seen := first[t.stream.Client]; !seen && kept.UID != "" {
			first[t.stream.Client] = kept
		}
		switch want := first[t.stream.Client]; kept.UID {
		case "":
			return pending("has had no answer")
		case want.UID:
			return Detail{Verdict: Pass, Text: "keeps " + kept.String()}
		default:
			return Detail{Verdict: Fail, Violation: AffinityBroken, Text: fmt.Sprintf("keeps %s, but the same client was given %s", kept, want)}
		}
	})
}
