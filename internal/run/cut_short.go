package run

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/internal/report"
)

// cutShortError ends a run as its options ask. It is no error of the run's: the scenarios that it leaves without a
// verdict give it as their reason, and keep the reports from passing.
type cutShortError struct{ reason string }

func (e cutShortError) Error() string { return e.reason }

// whyCutShort returns the reason for which the run's options have ended it, if they have.
func whyCutShort(ctx context.Context) (reason string, cut bool) {
	cause, cut := errors.AsType[cutShortError](context.Cause(ctx))
	return cause.reason, cut
}

// startTimeout cuts the run short once its time is up, unless stop is called first.
func (r *run) startTimeout(ctx context.Context) (stop func()) {
	if r.Timeout == 0 {
		return func() {}
	}
	timer := time.AfterFunc(r.Timeout, func() { r.cutShort(ctx, fmt.Sprintf("the --timeout of %s ran out", r.Timeout)) })
	return func() { timer.Stop() }
}

// failFast cuts the run short at a result that blocks the gate, if that was asked for.
func (r *run) failFast(ctx context.Context, result report.Scenario) {
	if r.FailFast && result.Verdict.Blocks() {
		r.cutShort(ctx, fmt.Sprintf("--fail-fast ended the run, as %s did not pass", result.ID))
	}
}

func (r *run) cutShort(ctx context.Context, reason string) {
	if ctx.Err() == nil {
		r.log.Printf("%s", reason)
		r.abort(cutShortError{reason})
	}
}

// explainInterruption gives a scenario that was in play when the run was cut short the reason for that.
func explainInterruption(ctx context.Context, result *report.Scenario) {
	if reason, cut := whyCutShort(ctx); cut && result.Verdict == check.Inconclusive {
		result.Conclude(check.Inconclusive, fmt.Sprintf("stopped: %s\n  %s", reason, result.Reason))
	}
}
