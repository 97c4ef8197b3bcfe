package harness

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/ginkgo/v2/types"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/diagnosis"
	"github.com/netdrill/netdrill/framework/diagnosis/evidence"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/internal/provider/health"
)

const finishTimeout = 10 * time.Minute

// finish ends the scenario: it holds the last state, judges the whole history, and puts the cluster back.
func (e *Env) finish(ctx context.Context) {
	spec := ginkgo.CurrentSpecReport()
	ending := e.ending(spec)
	if ending.Kind == history.Completed {
		e.holdLastState(ctx)
	}
	e.prober.Close()
	e.stopWatching()
	h := e.recorder.Snapshot()
	h.Ending = ending

	var trouble []error
	if result := check.History(h); result.Verdict != check.Pass && result.Verdict != check.Skipped && spec.State != types.SpecStateInterrupted {
		// Before any heal, which would wipe out what there is to see.
		h.Diagnoses = diagnosis.Examine(ctx, e.Cluster, h, result)
		trouble = append(trouble, evidence.Collect(ctx, e.Cluster, e.Namespace, e.session.EvidenceDir))
	}
	trouble = append(trouble, e.restore(ctx))
	if err := errors.Join(trouble...); err != nil {
		e.report("could not clean up: %v", err)
		h.CleanUpError = err.Error()
	}

	if err := h.Save(e.session.HistoryFile); err != nil {
		ginkgo.Fail("could not save the history: " + err.Error())
	}
	if result := check.History(h); ending.Kind == history.Completed && result.Verdict.Blocks() {
		ginkgo.Fail(result.Reason)
	}
}

func (e *Env) ending(spec ginkgo.SpecReport) history.Ending {
	switch {
	case spec.State == types.SpecStatePassed:
		return history.Ending{Kind: history.Completed}
	case spec.State == types.SpecStateSkipped:
		return history.Ending{Kind: history.Skipped, Reason: spec.Failure.Message}
	case spec.State == types.SpecStateInterrupted:
		return history.Ending{Kind: history.Stopped, Reason: "the run was interrupted"}
	case e.stopped.Kind == history.Stopped:
		return e.stopped
	case spec.State == types.SpecStateFailed:
		return history.Ending{Kind: history.Failed, Reason: spec.Failure.Message}
	default:
		detail := cmp.Or(spec.Failure.ForwardedPanic, spec.Failure.Message)
		return history.Ending{Kind: history.Stopped, Reason: fmt.Sprintf("the scenario %s: %s", spec.State, detail)}
	}
}

// holdLastState goes on probing until every standing claim has outlasted a periodic sync.
func (e *Env) holdLastState(ctx context.Context) {
	giveUp := history.Now().Add(e.Cluster.Profile.Timings.SyncPeriod + patience)
	poll(ctx, func() bool {
		h := e.recorder.Snapshot()
		h.Ending.Kind = history.Completed
		return h.Ended.After(giveUp) || !slices.ContainsFunc(check.History(h).Findings, check.Finding.Pending)
	})
}

// restore heals what is still broken, last first, and removes the namespace.
func (e *Env) restore(ctx context.Context) error {
	var failures []error
	for _, outage := range slices.Backward(e.outages) {
		if !outage.healed {
			_, err := outage.heal(ctx)
			failures = append(failures, err)
		}
	}
	if e.balanced {
		failures = append(failures, e.Cluster.Balancers.Remove(ctx, "balancer"))
	}
	if e.Namespace != "" {
		e.dismissLingering(ctx)
		failures = append(failures, health.ClearNamespace(ctx, e.api, e.Namespace))
	}
	return errors.Join(failures...)
}
