package harness

import (
	"context"
	"time"

	"github.com/netdrill/netdrill/framework/history"
)

// Stage is a condition that should follow a cause: what the stage matchers are applied to.
type Stage struct {
	ctx   context.Context //nolint:containedctx // a Gomega matcher has no other way to get one
	env   *Env
	cause history.Moment
	name  string
	// when returns the time at which the stage was reached, if it has been.
	when    func(*history.History) (time.Time, bool)
	reached history.Moment
}

// Stage returns the first time after a cause at which the API meets a condition, which may be past or still to come.
func (e *Env) Stage(ctx context.Context, cause history.Moment, condition Condition) *Stage {
	return &Stage{ctx: ctx, env: e, cause: cause, name: condition.Name, when: func(h *history.History) (time.Time, bool) {
		return h.When(cause.At, condition.Met)
	}}
}

// PolledStage is a stage that the history does not follow. It is polled as it is matched, until reached returns true.
func (e *Env) PolledStage(ctx context.Context, cause history.Moment, name string, reached func() bool) *Stage {
	return &Stage{ctx: ctx, env: e, cause: cause, name: name, when: func(*history.History) (time.Time, bool) {
		if reached() {
			return history.Now(), true
		}
		return time.Time{}, false
	}}
}

// Reached returns the stage as the cause of a later one, once it has been matched.
func (s *Stage) Reached() history.Moment { return s.reached }

// StageMatcher is a Gomega matcher that makes a claim about a Stage.
type StageMatcher struct {
	judged

	kind     history.ClaimKind
	deadline history.Deadline
}

// HappenWithin claims that the stage is reached by a deadline.
func HappenWithin(deadline history.Deadline) *StageMatcher {
	return &StageMatcher{kind: history.HappensWithin, deadline: deadline}
}

// HappenNoSoonerThan claims that the stage is reached, but only after a wait.
func HappenNoSoonerThan(wait history.Deadline) *StageMatcher {
	return &StageMatcher{kind: history.HappensAfter, deadline: wait}
}

// NeverHappen claims that the stage has not been reached at any time from its cause until now.
func NeverHappen() *StageMatcher { return &StageMatcher{kind: history.NeverHappens} }

// Match makes the claim.
func (m *StageMatcher) Match(actual any) (bool, error) {
	stage, err := subject[*Stage](actual, "Env.Stage")
	if err != nil {
		return false, err
	}
	claim := history.Claim{Kind: m.kind, Name: stage.name, Cause: stage.cause, Deadline: m.deadline}
	finding := stage.env.drill.ClaimStage(stage.ctx, claim, stage.when)
	stage.reached = history.Moment{What: `"` + claim.Name + `"`, Began: stage.cause.Began, At: finding.Claim.Reached}
	return m.conclude(stage.env, finding), nil
}
