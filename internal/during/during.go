// Package during holds traffic from every node while a cluster is changed, and reports each outage. It never stops at a
// loss, and its memory does not grow with the time that it watches.
package during

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/drill"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/probe"
	"github.com/netdrill/netdrill/internal/run"
)

// Tolerance is how much harm a change may do.
type Tolerance struct {
	// Budget is how long each node may be out, in all.
	Budget time.Duration
	// AllowCuts lets held connections be broken. They are reported all the same.
	AllowCuts bool
}

// Check returns the mistake in it, if there is one.
func (t Tolerance) Check() error {
	if t.Budget < 0 {
		return fmt.Errorf("--budget must be a time such as 2s, or 0 for none, not %s", t.Budget)
	}
	return nil
}

// Change is what is done to a cluster under traffic.
type Change struct {
	// ID is that of its scenario, and What says what is done, as in "running the command".
	ID, What string
	Tolerance
	// Make makes it. It is not called unless all the traffic is right.
	Make func(context.Context, *Watch) error
}

// Play makes the change, and returns the history of the traffic.
func (c Change) Play(ctx context.Context, handle run.Handle) *history.History {
	links := probe.Lasting(handle.Cluster)
	defer links.Close()
	d, err := drill.Begin(ctx, drill.Config{
		ID: c.ID, Cluster: handle.Cluster, EvidenceDir: handle.Folder.Evidence(c.ID), Links: links,
		Log: func(line string) { handle.Log.Printf("  %s: %s", c.ID, line) },
	})
	if err == nil {
		err = c.play(ctx, d)
	}
	return d.Finish(ctx, err)
}

func (c Change) play(ctx context.Context, d *drill.Drill) error {
	w, err := setUp(ctx, d)
	if err != nil {
		return err
	}
	stop := w.start(ctx)
	defer stop()
	if err := cluster.Await(ctx, "the idle connections to fall silent", w.traffic.resting); err != nil {
		return err
	}
	cause := d.Act(c.What).Outset()
	err = c.Make(ctx, w)
	d.Act("seeing whether all traffic is right")
	// Even after a change that failed, as it may have left an outage to be measured.
	unsettled := w.Settle(ctx)
	until := later(cause.At, history.Now().Add(-reportDelay))
	stop()

	claim := history.Claim{Made: cause.At, Cause: cause, Until: until, Streams: w.traffic.record(), Drained: w.drains.periods()}
	c.claim(d, claim)
	w.note(ctx)
	return errors.Join(err, cmp.Or(context.Cause(ctx), unsettled))
}

func (c Change) claim(d *drill.Drill, claim history.Claim) {
	outages := claim
	outages.Kind = history.Endures
	outages.Name = "no node has an outage"
	outages.Deadline = history.Deadline{Name: check.Budget, Limit: c.Budget, Derivation: "--budget"}
	if c.Budget > 0 {
		outages.Name = "no node is out for longer than the budget"
	}
	d.Recorder.AddClaim(outages)
	if !c.AllowCuts {
		claim.Kind = history.Uncut
		claim.Name = "no connection is cut"
		d.Recorder.AddClaim(claim)
	}
}
