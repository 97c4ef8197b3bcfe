package check

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/netdrill/netdrill/framework/history"
)

// Budget names the deadline of a claim that nodes endure a change.
const Budget = "budget"

// rejoinTime is how long after a drain a node's clients may take to report again, as the node may have been restarted.
const rejoinTime = 30 * time.Second

// endures judges each node by its time in any outage, and by whether it was watched throughout.
func endures(h *history.History, claim history.Claim) []Detail {
	details := eachNode(h, claim, func(streams []history.Stream, outages []Outage) Detail {
		outages = slices.DeleteFunc(outages, func(o Outage) bool { return o.Violation == ConnectionCut })
		detail := withinBudget(claim, outages)
		if gap := unwatched(claim, streams); gap != "" && detail.Verdict == Pass {
			return doubtful("%s", gap)
		}
		return detail
	})
	if blind := allDrained(claim, details); len(blind) > 0 {
		details = append(details, doubtful("was drained at %s, so that none could be judged", wallClock(blind[0].From)))
		details[len(details)-1].Subject = "every node"
	}
	return details
}

func uncut(h *history.History, claim history.Claim) []Detail {
	return eachNode(h, claim, func(streams []history.Stream, outages []Outage) Detail {
		cuts := slices.DeleteFunc(outages, func(o Outage) bool { return o.Violation != ConnectionCut })
		if len(cuts) > 0 {
			text := fmt.Sprintf("had %d cut; the first, among the %s, was found at %s", len(cuts), cuts[0].Kind, wallClock(cuts[0].Until))
			return Detail{Verdict: Fail, Violation: ConnectionCut, Text: text}
		}
		for _, stream := range streams {
			if stream.Kind == history.IdleConnections && !triedAtEnd(claim, streams, stream) {
				return doubtful("had an idle connection that was not tried at the end: %s", stream)
			}
		}
		return Detail{Verdict: Pass, Text: "had none cut"}
	})
}

// eachNode gives judge a node's streams, and those of its outages that count.
func eachNode(h *history.History, claim history.Claim, judge func([]history.Stream, []Outage) Detail) (details []Detail) {
	streams := map[string][]history.Stream{}
	for _, index := range claim.Streams {
		stream := h.Streams[index]
		node := stream.Target.Ingress(stream.Client)
		streams[node] = append(streams[node], stream)
	}
	outages := map[string][]Outage{}
	for _, outage := range Outages(h, claim) {
		if !outage.Drained {
			outages[outage.Node] = append(outages[outage.Node], outage)
		}
	}
	for _, node := range slices.Sorted(maps.Keys(streams)) {
		detail := judge(streams[node], outages[node])
		detail.Subject = node
		detail.Via = node
		details = append(details, detail)
	}
	return details
}

func withinBudget(claim history.Claim, outages []Outage) Detail {
	if len(outages) == 0 {
		return Detail{Verdict: Pass, Measured: true, Text: "had no outage"}
	}
	var counted, proven periods
	worst := outages[0]
	for _, outage := range outages {
		counted = append(counted, outage.counted...)
		proven = append(proven, outage.proven...)
		if outage.counted.length() > worst.counted.length() {
			worst = outage
		}
	}
	// One that goes on into a drain may never end, and is judged by its length.
	lasting := slices.IndexFunc(outages, func(o Outage) bool {
		return o.Unended && o.counted.touch(history.Period{From: o.Until, Until: o.Until})
	})
	stranger := slices.IndexFunc(outages, func(o Outage) bool { return o.Violation == Stranger })

	detail := Detail{Verdict: Pass, Took: counted.length(), Measured: true}
	var remark string
	switch {
	case stranger >= 0:
		worst = outages[stranger]
		detail.Verdict = Fail
	case lasting >= 0 && !outages[lasting].Doubtful:
		worst = outages[lasting]
		detail.Verdict = Fail
		remark = ", and to the end"
	case proven.length() > claim.Deadline.Limit:
		detail.Verdict = Fail
	case counted.length() > claim.Deadline.Limit || lasting >= 0:
		detail.Verdict = Inconclusive
		remark = ", but " + clientOrLoad
	}
	detail.Violation = worst.Violation
	detail.Wrong = worst.Period
	detail.Text = fmt.Sprintf("was out for %.2fs in all; %s: %s, from %s for %.2fs%s",
		detail.Took.Seconds(), worst.Kind, worst.Text, wallClock(worst.From), worst.Length().Seconds(), remark)
	return detail
}

// unwatched describes a silence in which an outage could have passed unseen, if there was one.
func unwatched(claim history.Claim, streams []history.Stream) string {
	for _, stream := range streams {
		if stream.Kind == history.IdleConnections {
			continue
		}
		for _, gap := range watched(claim, streams, stream).gapsIn(history.Period{From: claim.Cause.At, Until: claim.Until}) {
			if gap.Length() > allowedSilence(stream) {
				return fmt.Sprintf("was not watched for %s from %s: %s made no probe", seconds(gap.Length()), wallClock(gap.From), stream)
			}
		}
	}
	return ""
}

// watched returns when a stream was probing, or one that took its place was, or none needed to.
func watched(claim history.Claim, all []history.Stream, stream history.Stream) (times periods) {
	for _, drained := range drainedFor(claim, stream) {
		times = append(times, history.Period{From: drained.From, Until: drained.Until.Add(rejoinTime)})
	}
	for _, other := range all {
		if samePath(stream, other) {
			for _, stretch := range other.Stretches {
				times = append(times, stretch.Period)
			}
		}
	}
	return times
}

func triedAtEnd(claim history.Claim, all []history.Stream, stream history.Stream) bool {
	return watched(claim, all, stream).touch(history.Period{From: claim.Until.Add(-allowedSilence(stream)), Until: claim.Until})
}

// allDrained returns when none of the nodes that some details are about was open.
func allDrained(claim history.Claim, nodes []Detail) periods {
	whole := history.Period{From: claim.Cause.At, Until: claim.Until}
	var open periods
	for _, node := range nodes {
		open = append(open, drainsOf(claim, node.Subject).gapsIn(whole)...)
	}
	return open.gapsIn(whole)
}
