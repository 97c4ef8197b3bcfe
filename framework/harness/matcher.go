package harness

import (
	"fmt"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/drill"
	"github.com/netdrill/netdrill/framework/history"
)

// judged is the part that all matchers share: each makes a claim, and the check package judges it.
type judged struct{ finding check.Finding }

// FailureMessage says what was awaited, for how long, and what each client saw.
func (j *judged) FailureMessage(any) string { return j.finding.Standing().String() }

// NegatedFailureMessage explains that claims cannot be negated.
func (j *judged) NegatedFailureMessage(any) string {
	return "a claim is recorded as it is stated, so it cannot be negated: " + j.finding.Headline()
}

// conclude reports a finding, and whether the scenario may go on.
func (j *judged) conclude(e *Env, finding check.Finding) bool {
	j.finding = finding
	if err := drill.Missed(finding); err != nil {
		e.stopped = err
		return false
	}
	switch claim := finding.Claim; {
	case finding.Excused():
		e.report("known deviation: %s", claim.Name)
	case claim.Kind == history.Baseline:
		e.report("baseline proven")
	case claim.Kind == history.NeverHappens:
		e.report("never: %s", claim.Name)
	case finding.Measured:
		e.report("%s: %.2fs", claim.Name, finding.Took.Seconds())
	default:
		e.report("%s", claim.Name)
	}
	return true
}

func subject[T any](actual any, from string) (T, error) {
	value, ok := actual.(T)
	if !ok {
		return value, fmt.Errorf("this matcher applies to what %s returns, not to a %T", from, actual)
	}
	return value, nil
}
