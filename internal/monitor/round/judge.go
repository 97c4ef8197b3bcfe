package round

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
)

// A stream is wrong to the end if at least tailMisses of its last tailProbes were. One old backend beside the new shows
// in that many, and a stray loss does not.
const (
	tailProbes = 8
	tailMisses = 2
)

// longestText bounds what a stranger's answer can put in a status or an Event.
const longestText = 300

// Judge returns what the reports so far show.
func (d *Drill) Judge() Result {
	result := Result{Readings: map[Path]Reading{}, Watched: map[string]Connections{}}
	for path, streams := range d.paths {
		for _, index := range streams {
			reading, misses := d.read(path, index)
			result.Readings[path] = worse(result.Readings[path], reading)
			if path != PodNetwork {
				result.count(d.afterDeadline(index), misses)
			}
		}
	}
	if len(d.paths[Proxy]) > 0 {
		// Where the backend is out of reach, silence says nothing of the proxy.
		control := result.Readings[PodNetwork].Standing
		if proxy := result.Readings[Proxy]; proxy.Standing == Wrong && !proxy.Answered && (control == Wrong || control == Undecided) {
			result.Readings[Proxy] = Reading{Standing: Undecided, Text: proxy.Text}
		}
		if !d.untimed && result.Readings[Proxy].Standing != Undecided {
			result.Latency = d.latency()
		}
	}
	for name, streams := range d.watched {
		result.Watched[name] = d.connections(streams)
	}
	return result
}

// read judges one stream, and returns its wrong probes too.
func (d *Drill) read(path Path, index int) (Reading, []history.Sample) {
	stream := d.history.Streams[index]
	claim := d.claim(path, index)
	detail := check.Claim(&d.history, claim).Details[0]
	if detail.Verdict == check.Pass && !d.untimed {
		return Reading{Standing: Passed}, nil
	}
	var misses []history.Sample
	for _, miss := range check.Misses(&d.history, claim) {
		misses = append(misses, miss)
	}
	reading := Reading{Standing: Undecided, Text: printable(describe(stream) + ": " + detail.Text)}
	switch {
	case detail.Verdict == check.Pass:
		reading.Text = "its agent was too slow to take the order for its probes to be timed"
	case path == PodNetwork && len(misses) == 0 && len(stream.Samples) >= tailMisses: // it is too sparse for the check to pass it
		reading = Reading{Standing: Passed}
	case detail.Verdict == check.Fail:
		reading.Standing = Missed
		tail := startedSince(misses, stream.Samples[max(0, len(stream.Samples)-tailProbes)].Start)
		if len(tail) >= tailMisses {
			reading.Standing = Wrong
			reading.Answered = slices.ContainsFunc(tail, answered)
		}
	}
	return reading, misses
}

func (d *Drill) claim(path Path, index int) history.Claim {
	canary := d.plan.Canary
	claim := history.Claim{
		Kind: history.Settles, Name: "the canary is followed", Streams: []int{index},
		Cause: history.Moment{Began: d.plan.Began, At: d.plan.Began},
		State: model.State{
			Namespace: canary.Namespace, Services: []model.Service{canary.Service, canary.Headless}, Pods: model.Pods{canary.Backend},
			MayMasquerade: true,
		},
	}
	switch path {
	case Proxy:
		claim.Deadline.Limit = d.plan.Deadline
	case DNS:
		claim.Cause.At = d.plan.due()
	case PodNetwork: // it has nothing to follow
	}
	return claim
}

func (d *Drill) afterDeadline(index int) []history.Sample {
	return startedSince(d.history.Streams[index].Samples, d.plan.due())
}

func startedSince(samples []history.Sample, since time.Time) []history.Sample {
	first, _ := slices.BinarySearchFunc(samples, since, func(s history.Sample, at time.Time) int { return s.Start.Compare(at) })
	return samples[first:]
}

func (r *Result) count(probes, misses []history.Sample) {
	r.Probes += len(probes)
	for _, miss := range misses {
		if miss.Outcome == history.Answered || miss.Outcome == history.Garbled {
			r.Misrouted++
		} else {
			r.Failed++
		}
	}
}

func answered(sample history.Sample) bool {
	return slices.Contains([]history.Outcome{history.Answered, history.Garbled, history.Resolved, history.NoSuchName}, sample.Outcome)
}

// latency takes the first right answer on any stream: a node writes a Service's rules together, and more probes time that better.
func (d *Drill) latency() time.Duration {
	canary := d.plan.Canary
	first := d.history.Ended
	for _, index := range d.paths[Proxy] {
		for _, sample := range d.history.Streams[index].Samples {
			right := sample.Backend.UID == canary.Backend.UID && sample.Backend.Port == canary.Service.Ports[0].TargetPort
			if right && sample.Start.Before(first) {
				first = sample.Start
			}
		}
	}
	return first.Sub(d.plan.Began)
}

func (d *Drill) connections(streams []int) (all Connections) {
	for _, index := range streams {
		stream := d.history.Streams[index]
		made := slices.DeleteFunc(slices.Clone(stream.Samples), func(s history.Sample) bool { return s.Outcome == history.NotSent })
		failed := slices.DeleteFunc(slices.Clone(made), func(s history.Sample) bool { return s.Outcome == history.Healthy })
		all.Made += len(made)
		all.Failed += len(failed)
		if len(failed) > 0 && len(failed) == len(made) {
			all.Unreachable = printable(fmt.Sprintf("%s: %s", stream.Target.AddrPort(), failed[0].Outcome))
		}
	}
	return all
}

func describe(stream history.Stream) string {
	what := fmt.Sprintf("%s to the %s", stream.Target.Protocol, stream.Target.Route)
	if stream.Target.Route == model.ByName {
		what = "a look-up"
	}
	if stream.Target.Family() == model.IPv6 {
		what += " in IPv6"
	}
	if stream.Client.Vantage == model.OnNode {
		what += ", from the node's own network"
	}
	return what
}

// printable is for text that may quote whatever answered a probe.
func printable(text string) string {
	return fmt.Sprintf("%.*s", longestText, strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return unicode.ReplacementChar
	}, text))
}
