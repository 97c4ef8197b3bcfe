package drill

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/diagnosis"
	"github.com/netdrill/netdrill/framework/diagnosis/evidence"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/kube"
)

// cleanUpTimeout allows for several nodes that must each come back.
const cleanUpTimeout = 8 * time.Minute

// Finish ends the drill, and returns its history. reason is why it stopped, or nil if it reached its end: its last state
// is then held. If it did not pass, the cluster is diagnosed and evidence saved. The cluster is put back even if ctx
// has ended.
func (d *Drill) Finish(ctx context.Context, reason error) *history.History {
	if reason == nil {
		d.HoldLastState(ctx)
	}
	if ctx.Err() != nil {
		reason = ErrInterrupted
	}
	h := d.Recorder.Snapshot()
	h.Ending = endingOf(reason)

	var trouble error
	if !errors.Is(reason, ErrInterrupted) {
		// The probes go on meanwhile, so that they can be traced. A heal would wipe out what there is to see.
		trouble = d.investigate(ctx, h)
	}
	d.stopRecording()
	if err := errors.Join(trouble, d.restore(ctx)); err != nil {
		d.Log("could not clean up: " + err.Error())
		h.CleanUpError = err.Error()
	}
	return h
}

// Discard ends a drill whose history is not wanted, and puts the cluster back even if ctx has ended.
func (d *Drill) Discard(ctx context.Context) error {
	d.stopRecording()
	return d.restore(ctx)
}

// HoldLastState goes on probing until every standing claim has outlasted a periodic sync.
func (d *Drill) HoldLastState(ctx context.Context) {
	held := history.Now().Add(d.Cluster.Profile.Timings.SyncPeriod)
	d.Poll(ctx, PollEvery, func(h *history.History) bool {
		h.Ending.Kind = history.Completed
		return !slices.ContainsFunc(h.Claims, func(claim history.Claim) bool {
			return claim.Until.IsZero() && !h.Ended.After(held.Add(patience(h, claim))) && check.Claim(h, claim).Pending()
		})
	})
}

// DiagnoseDeviations examines the cluster for findings that known deviations excuse, before a later action hides their
// cause. The history gets the first such diagnosis, unless something worse follows.
func (d *Drill) DiagnoseDeviations(ctx context.Context, findings []check.Finding) {
	if len(findings) > 0 && len(d.diagnoses) == 0 {
		d.diagnoses = diagnosis.Examine(ctx, d.Cluster, d.Recorder.Snapshot(), check.Result{Findings: findings})
	}
}

// OnCleanUp adds a step to putting the cluster back. Such steps run last first: after the faults are healed, and before
// the namespaces go.
func (d *Drill) OnCleanUp(step func(context.Context) error) { d.cleanUps = append(d.cleanUps, step) }

func (d *Drill) stopRecording() {
	for _, stop := range d.stops {
		stop()
	}
}

// investigate adds a diagnosis to a history that does not pass, and saves evidence.
func (d *Drill) investigate(ctx context.Context, h *history.History) error {
	result := check.History(h)
	switch {
	case result.Verdict == check.Pass, result.Verdict == check.Skipped:
		return nil
	case result.Verdict == check.KnownDeviation && len(d.diagnoses) > 0:
		h.Diagnoses = d.diagnoses
	default:
		h.Diagnoses = diagnosis.Examine(ctx, d.Cluster, h, result)
	}
	return evidence.Collect(ctx, d.Cluster, d.Namespace, d.EvidenceDir)
}

// restore heals what is still broken, last first, and removes all that the drill made.
func (d *Drill) restore(ctx context.Context) error {
	ctx = context.WithoutCancel(ctx)
	for _, outage := range d.outages {
		outage.awaitHealable(ctx) // outside the time limit, as the others may watch for many minutes more
	}
	ctx, cancel := cluster.WithTimeout(ctx, cleanUpTimeout)
	defer cancel()
	var failures []error
	for _, outage := range slices.Backward(d.outages) {
		if !outage.healed {
			_, err := outage.Heal(ctx)
			failures = append(failures, err)
		}
	}
	for _, step := range slices.Backward(d.cleanUps) {
		failures = append(failures, step(ctx))
	}
	for _, namespace := range d.namespaces {
		failures = append(failures, kube.ClearNamespace(ctx, d.API, namespace))
	}
	return errors.Join(failures...)
}
