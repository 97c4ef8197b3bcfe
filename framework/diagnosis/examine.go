package diagnosis

import (
	"context"
	"slices"
	"time"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
)

const timeout = 20 * time.Second

// Examine diagnoses the latest claim about traffic or a stage that failed, once for each place that it failed through.
// The cluster must still be as the scenario left it.
func Examine(ctx context.Context, c *cluster.Cluster, h *history.History, result check.Result) []history.Diagnosis {
	if diagnoses := evident(result); len(diagnoses) > 0 {
		return diagnoses
	}
	ctx, cancel := cluster.WithTimeout(ctx, timeout)
	defer cancel()
	for _, finding := range slices.Backward(result.Findings) {
		if finding.Verdict != check.Fail {
			continue
		}
		switch finding.Claim.Kind {
		case history.HappensWithin, history.HappensAfter:
			return examineSettings(ctx, c, finding.Claim.Deadline)
		case history.Baseline, history.Settles, history.Serves:
			return examineTraffic(ctx, c, h, finding)
		default:
		}
	}
	return nil
}

func examineTraffic(ctx context.Context, c *cluster.Cluster, h *history.History, finding check.Finding) []history.Diagnosis {
	if slices.ContainsFunc(h.Events, func(e history.Event) bool { return e.Kind == history.Action && e.At.After(finding.Claim.Made) }) {
		return []history.Diagnosis{{Layer: Undetermined, Where: "the cluster", Evidence: "the scenario has changed it since"}}
	}
	var diagnoses []history.Diagnosis
	for _, failure := range failures(h, finding) {
		f := failure.facts(c.Profile.Deadlines().Programming.Limit)
		if !f.duringChange {
			f.inspect(ctx, c, h, failure.state())
		}
		if d := decide(f); !slices.Contains(diagnoses, d) {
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
