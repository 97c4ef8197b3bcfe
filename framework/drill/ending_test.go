package drill_test

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/drill"
	"github.com/netdrill/netdrill/framework/drill/drilltest"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/profile"
)

var errOwn = errors.New("something of the caller's own")

// staleWorker is the known deviation of a node that never reaches a new backend.
func staleWorker(c *drilltest.Cluster) {
	c.Profile.KnownDeviations = []profile.KnownDeviation{
		{Scenario: "test/one", Claim: "all three answer", Violations: []string{string(check.MissingBackend)}, Link: "https://bug.test", Since: "1.30"},
	}
}

// passThen returns a play that passes all its claims, and then ends for a reason.
func passThen(reason error) func(context.Context, *trial) error {
	return func(ctx context.Context, tr *trial) error {
		tr.Expect(tr.baseline(ctx)).To(Succeed())
		tr.Expect(tr.scaleUp(ctx)).To(Succeed())
		return reason
	}
}

// scaleWhile returns a play in which a node misbehaves after the baseline.
func scaleWhile(behaviour drilltest.Behaviour) func(context.Context, *trial) error {
	return func(ctx context.Context, tr *trial) error {
		tr.Expect(tr.baseline(ctx)).To(Succeed())
		tr.cluster.Behave(drilltest.Worker2, behaviour)
		return tr.scaleUp(ctx)
	}
}

var endings = map[string]struct {
	prepare  func(*drilltest.Cluster)
	play     func(context.Context, *trial) error
	ending   history.EndingKind
	claim    string
	verdict  check.Verdict
	reason   string
	evidence bool
}{
	"every claim passes": {play: passThen(nil), ending: history.Completed, verdict: check.Pass},
	"a claim is missed": {
		play:   scaleWhile(drilltest.Stale),
		ending: history.Stopped, claim: "all three answer", verdict: check.Fail, reason: "diagnosis: ", evidence: true,
	},
	"a client stops reporting": {
		play:   scaleWhile(drilltest.Silent),
		ending: history.Stopped, claim: "all three answer", verdict: check.Inconclusive, reason: "pod on worker2", evidence: true,
	},
	"a known deviation shows": {
		prepare: staleWorker, play: scaleWhile(drilltest.Stale),
		ending: history.Completed, verdict: check.KnownDeviation, reason: "https://bug.test", evidence: true,
	},
	"a known deviation no longer shows": {
		prepare: staleWorker, play: passThen(nil),
		ending: history.Completed, verdict: check.Fail, reason: "end the entry's version range", evidence: true,
	},
	"it breaks off after a known deviation": {
		prepare: staleWorker,
		play: func(ctx context.Context, tr *trial) error {
			return cmp.Or(scaleWhile(drilltest.Stale)(ctx, tr), errOwn)
		},
		ending: history.Stopped, verdict: check.Inconclusive, reason: errOwn.Error(), evidence: true,
	},
	"the last state relapses while it is held": {
		play: func(ctx context.Context, tr *trial) error {
			time.AfterFunc(9*time.Second, func() { tr.cluster.Behave(drilltest.Worker, drilltest.Dropping) })
			return passThen(nil)(ctx, tr)
		},
		prepare: func(c *drilltest.Cluster) { c.Profile.Timings.SyncPeriod = 10 * time.Second },
		ending:  history.Completed, verdict: check.Fail, reason: "timed out", evidence: true,
	},
	"no client gets a baseline": {
		prepare: func(c *drilltest.Cluster) {
			c.Behave(drilltest.Worker, drilltest.Dropping)
			c.Behave(drilltest.Worker2, drilltest.Dropping)
		},
		play:   func(ctx context.Context, tr *trial) error { return tr.baseline(ctx) },
		ending: history.Stopped, claim: "baseline", verdict: check.Inconclusive, reason: "no baseline", evidence: true,
	},
	"one client gets no baseline while its peer does": {
		prepare: func(c *drilltest.Cluster) { c.Behave(drilltest.Worker2, drilltest.Dropping) },
		play:    func(ctx context.Context, tr *trial) error { return tr.baseline(ctx) },
		ending:  history.Stopped, claim: "baseline", verdict: check.Fail, reason: "pod on worker2", evidence: true,
	},
	"nothing is claimed beyond the baseline": {
		play:   func(ctx context.Context, tr *trial) error { return tr.baseline(ctx) },
		ending: history.Completed, verdict: check.Inconclusive, reason: "nothing beyond its baseline", evidence: true,
	},
	"a stage is overdue": {
		play: func(ctx context.Context, tr *trial) error {
			claim := history.Claim{Kind: history.HappensWithin, Name: "it happens", Cause: drill.Start(), Deadline: history.Deadline{Limit: time.Second}}
			return drill.Missed(tr.ClaimStage(ctx, claim, func(*history.History) (time.Time, bool) { return time.Time{}, false }))
		},
		ending: history.Stopped, claim: "it happens", verdict: check.Fail, reason: "it happens", evidence: true,
	},
	"a fact is not as wanted": {
		play: func(_ context.Context, tr *trial) error {
			return drill.Missed(tr.ClaimFact("the status", "200", "502"))
		},
		ending: history.Stopped, claim: "the status", verdict: check.Fail, reason: "502", evidence: true,
	},
	"a step goes wrong": {
		play:   passThen(errOwn),
		ending: history.Stopped, verdict: check.Inconclusive, reason: errOwn.Error(), evidence: true,
	},
	"an assertion fails": {
		play:   passThen(drill.AssertionError{Reason: "1 is not 2"}),
		ending: history.Failed, verdict: check.Fail, reason: "1 is not 2", evidence: true,
	},
	"it does not suit the cluster": {
		play:   func(context.Context, *trial) error { return drill.SkipError{Reason: "no such proxy"} },
		ending: history.Skipped, verdict: check.Skipped, reason: "no such proxy",
	},
	"the caller says that it was interrupted": {
		play:   passThen(drill.ErrInterrupted),
		ending: history.Stopped, verdict: check.Inconclusive, reason: "interrupted",
	},
	"a fault turns out not to have held": {
		play: func(ctx context.Context, tr *trial) error {
			tr.inject(ctx, &drilltest.Fault{Node: drilltest.Worker, HealErr: errors.New("it had not held")})
			return passThen(nil)(ctx, tr)
		},
		ending: history.Completed, verdict: check.Inconclusive, reason: "could not clean up: recovering from breaking worker: it had not held",
	},
}

func TestEachEndingHasItsVerdictAndLeavesNothing(t *testing.T) {
	for name, want := range endings {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			synctest.Test(t, func(t *testing.T) {
				c := newCluster(t)
				if want.prepare != nil {
					want.prepare(c)
				}
				tr := begin(t, c)
				h := tr.Finish(t.Context(), want.play(t.Context(), tr))

				tr.Expect(h.Ending).To(And(HaveField("Kind", want.ending), HaveField("Claim", want.claim)))
				result := check.History(h)
				tr.Expect(result.Verdict).To(Equal(want.verdict), result.Reason)
				tr.Expect(result.Reason).To(ContainSubstring(want.reason))
				_, err := os.Stat(filepath.Join(tr.EvidenceDir, drilltest.Worker, "nftables.txt"))
				tr.Expect(err == nil).To(Equal(want.evidence), "whether there is evidence")
				tr.Expect(c.Namespaces()).To(BeEmpty())
			})
		})
	}
}
