package diagnosis

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
)

// timeout allows for waiting until other scenarios' traces are over.
const timeout = time.Minute

// Examine diagnoses the latest claim about traffic or a stage that failed, once for each place that it failed through.
// The cluster must still be as the scenario left it, and its probes must still be running.
func Examine(ctx context.Context, c *cluster.Cluster, h *history.History, result check.Result) []history.Diagnosis {
	ctx, cancel := cluster.WithTimeout(ctx, timeout)
	defer cancel()
	for _, finding := range slices.Backward(result.Findings) {
		if finding.Verdict != check.Fail {
			continue
		}
		switch finding.Claim.Kind {
		case history.HappensWithin, history.HappensAfter:
			return examineSettings(ctx, c, finding.Claim.Deadline)
		case history.NeverHappens, history.Is, history.Differs, history.Agrees: // these place themselves
		case history.Endures, history.Uncut: // what was there to see has passed
		default:
			return examineTraffic(ctx, c, h, finding)
		}
	}
	return nil
}

func examineTraffic(ctx context.Context, c *cluster.Cluster, h *history.History, finding check.Finding) []history.Diagnosis {
	acted := func(e history.Event) bool { return e.Kind == history.Action && e.At.After(finding.Claim.Made) }
	judgesProbes := finding.Claim.Kind.OfEveryProbe()
	if judgesProbes && slices.ContainsFunc(h.Events, acted) {
		return []history.Diagnosis{{Layer: Undetermined, Where: "the cluster", Evidence: "the scenario has changed it since"}}
	}
	failed := failures(h, finding)
	var all []*facts
	for _, failure := range failed {
		all = append(all, failure.facts(c.Profile.Deadlines().Programming.Limit))
	}
	// Side by side, as a proxy that is late may soon catch up, and a stalled connection sends ever more seldom.
	var inspecting sync.WaitGroup
	for i, f := range all {
		if judgesProbes && !f.duringChange {
			inspecting.Go(func() { f.inspect(ctx, c, h, failed[i].state()) })
		}
	}
	nodes := takeSurvey(ctx, c, all)
	inspecting.Wait()

	var diagnoses []history.Diagnosis
	for _, f := range all {
		if d := nodes.pinDown(ctx, decide(*f), *f, finding.Claim.State); !slices.Contains(diagnoses, d) {
			diagnoses = append(diagnoses, d)
		}
	}
	return diagnoses
}

// Unanswered diagnoses why a stream does not now reach the pods that a state says it should.
func Unanswered(ctx context.Context, c *cluster.Cluster, h *history.History, state model.State, stream history.Stream) history.Diagnosis {
	ctx, cancel := cluster.WithTimeout(ctx, timeout)
	defer cancel()
	f := facts{stream: stream, via: stream.Via(), violation: check.Unanswered}
	f.inspect(ctx, c, h, state)
	listed := h.ViewAt(h.Ended).Endpoints(stream.Target.Service)
	f.slicesStale = slices.ContainsFunc(f.paths, func(p path) bool { return !slices.Contains(listed, p.pod.UID) })
	return decide(f)
}
