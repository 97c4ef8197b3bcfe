package replay

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
)

// reach is the streams to one place of which the model expects the same.
type reach struct {
	place         place
	expected, why string
	streams       []*stream
	seen          []string
}

// reachTable says who could reach what after the last step that was played, and why not.
func (p *play) reachTable(h *history.History) (table []history.Observation) {
	var reaches []*reach
	var all []*stream
	for _, claim := range p.judged {
		for _, s := range claim.streams {
			if s.manner != fresh || s.service == controlName {
				continue
			}
			expected := claim.Expect(h.Streams[s.index])
			like := &reach{place: s.place, expected: allowed(expected), why: expected.Why}
			if s.gone {
				like.why = "the Service no longer has it"
			} else if s.place.kind == atProxy {
				like.why = "its ipMode is Proxy, so only the balancer may answer there"
			}
			i := slices.IndexFunc(reaches, func(r *reach) bool { return r.place == like.place && r.expected == like.expected && r.why == like.why })
			if i < 0 {
				i = len(reaches)
				reaches = append(reaches, like)
			}
			all = append(all, s)
			reaches[i].streams = append(reaches[i].streams, s)
			samples := h.Streams[s.index].Samples
			for _, sample := range samples {
				if sample.Start.After(settled(h, claim.Claim, samples[len(samples)-1].Start)) {
					reaches[i].seen = append(reaches[i].seen, seen(sample))
				}
			}
		}
	}
	slices.SortStableFunc(reaches, func(a, b *reach) int { return cmp.Compare(a.place.String(), b.place.String()) })
	title := fmt.Sprintf("Who reaches what after step %d of %s", p.number, h.Scenario)
	for _, r := range reaches {
		row := r.place.String() + ", from " + r.clients(all)
		table = append(table,
			history.Observation{Table: title, Row: row, Column: "Seen", Text: list(r.seen)},
			history.Observation{Table: title, Row: row, Column: "Why no backend", Text: r.why})
	}
	return table
}

// settled returns a claim's deadline or, if a stream ended before that, the start of its last hold.
func settled(h *history.History, claim history.Claim, ended time.Time) time.Time {
	if deadline := claim.Cause.At.Add(claim.Deadline.Limit); deadline.Add(replayPace.idle).Before(ended) {
		return deadline
	}
	return ended.Add(-h.FinalHold)
}

func allowed(expected model.Expectation) string {
	var pods []string
	for _, backend := range expected.Backends {
		pods = append(pods, backend.Pod.UID)
	}
	return fmt.Sprint(pods, expected.Status)
}

func seen(sample history.Sample) string {
	switch {
	case sample.Outcome == history.Answered:
		return fmt.Sprintf("%s:%d", sample.Backend.Pod, sample.Backend.Port)
	case sample.Outcome == history.Resolved:
		return strings.Join(sample.Records, " ")
	case sample.Status != 0:
		return fmt.Sprint("status ", sample.Status)
	default:
		return string(sample.Outcome)
	}
}

// clients names a whole vantage where all its streams to the place are alike, and else each of them.
func (r *reach) clients(all []*stream) string {
	var named []string
	for _, s := range r.streams {
		differs := func(other *stream) bool {
			return other.place == r.place && other.client.Vantage == s.client.Vantage && !slices.Contains(r.streams, other)
		}
		switch whole := !slices.ContainsFunc(all, differs); {
		case whole:
			named = append(named, map[model.Vantage]string{model.InPod: "pods", model.OnNode: "nodes", model.Outside: "outside"}[s.client.Vantage])
		case s.client.Vantage == model.Outside:
			named = append(named, "outside through "+s.target.Ingress(s.client))
		default:
			named = append(named, s.client.String())
		}
	}
	return list(named)
}

func list(items []string) string {
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(items))), ", ")
}
