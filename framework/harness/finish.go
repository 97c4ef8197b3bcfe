package harness

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/ginkgo/v2/types"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/drill"
	"github.com/netdrill/netdrill/framework/history"
)

// finishTimeout allows for a shared outage, which is healed only when the slowest of its scenarios is done with it.
const finishTimeout = 30 * time.Minute

// finish ends the drill as its spec ended, and saves the history.
func (e *Env) finish(ctx context.Context, historyFile string) {
	h := e.drill.Finish(ctx, e.whyEnded(ginkgo.CurrentSpecReport()))
	if err := h.Save(historyFile); err != nil {
		ginkgo.Fail("could not save the history: " + err.Error())
	}
	if result := check.History(h); h.Ending.Kind == history.Completed && result.Verdict.Blocks() {
		ginkgo.Fail(result.Reason)
	}
}

// whyEnded returns nil for a spec that reached its end.
func (e *Env) whyEnded(spec ginkgo.SpecReport) error {
	switch {
	case spec.State == types.SpecStatePassed:
		return nil
	case spec.State == types.SpecStateSkipped:
		return drill.SkipError{Reason: spec.Failure.Message}
	case spec.State == types.SpecStateInterrupted:
		return drill.ErrInterrupted
	case e.stopped != nil:
		return e.stopped
	case spec.State == types.SpecStateFailed:
		return drill.AssertionError{Reason: spec.Failure.Message}
	default:
		return fmt.Errorf("the scenario %s: %s", spec.State, cmp.Or(spec.Failure.ForwardedPanic, spec.Failure.Message))
	}
}
