package drill

import (
	"errors"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/history"
)

// ErrInterrupted ends a drill whose run was interrupted. Nothing is diagnosed then.
var ErrInterrupted = errors.New("the run was interrupted")

// MissedClaimError ends a drill at a claim that did not pass, and that no known deviation excuses.
type MissedClaimError struct{ Finding check.Finding }

func (e MissedClaimError) Error() string { return e.Finding.String() }

// AssertionError fails a drill by something other than a claim.
type AssertionError struct{ Reason string }

func (e AssertionError) Error() string { return e.Reason }

// SkipError ends a drill that turns out not to suit its cluster.
type SkipError struct{ Reason string }

func (e SkipError) Error() string { return e.Reason }

// Missed returns the error for a finding that the drill may not go on from. It may go on from a known deviation, which
// would otherwise excuse all that it had yet to claim.
func Missed(finding check.Finding) error {
	if standing := finding.Standing(); standing.Verdict != check.Pass {
		return MissedClaimError{standing}
	}
	return nil
}

// endingOf returns how a drill ended that stopped for a reason, or for none.
func endingOf(reason error) history.Ending {
	if reason == nil {
		return history.Ending{Kind: history.Completed}
	}
	ending := history.Ending{Kind: history.Stopped, Reason: reason.Error()}
	if missed, is := errors.AsType[MissedClaimError](reason); is {
		ending.Claim = missed.Finding.Claim.Name
	}
	if _, is := errors.AsType[AssertionError](reason); is {
		ending.Kind = history.Failed
	}
	if _, is := errors.AsType[SkipError](reason); is {
		ending.Kind = history.Skipped
	}
	return ending
}
