// Package run carries out a run: it checks the input, provides a cluster, plays each scenario in a process of its
// own, judges the histories that they leave, and writes the reports.
package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"time"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/internal/base/progress"
	"github.com/netdrill/netdrill/internal/provider/docker"
	"github.com/netdrill/netdrill/internal/provider/image"
	"github.com/netdrill/netdrill/internal/provider/kind"
	"github.com/netdrill/netdrill/internal/report"
)

const teardownTimeout = 3 * time.Minute

// run is one run in progress.
type run struct {
	plan

	log     *progress.Log
	builder image.Builder
	slot    *kind.Slot
	cluster *cluster.Cluster
	results *results
	// abort ends the run early, for a cause that no scenario is to blame for.
	abort context.CancelCauseFunc
}

// venue is how a run gets its cluster, and gives it up.
type venue struct {
	// prepare may refuse the run outright. Once provide has been tried, so is release.
	prepare, provide, release func(context.Context) error
}

// Run carries out a run, and returns its report, which is nil if it could not start. An error beside a report means that
// it could not run to its end, or could not clean up.
func Run(interruptible context.Context, options Options, catalogue []Scenario, out io.Writer) (*report.Run, error) {
	began := time.Now()
	p, err := options.check(catalogue)
	if err != nil {
		return nil, err
	}
	ctx, abort := context.WithCancelCause(interruptible)
	defer abort(nil)
	r := &run{plan: p, log: progress.New(out), abort: abort}
	where := venue{r.reserve, r.boot, r.remove}
	if r.onExisting() {
		where = venue{r.survey, r.enter, r.leave}
	}
	if err := where.prepare(ctx); err != nil {
		return nil, err
	}
	if r.slot != nil {
		defer func() { r.slot.Release() }() // whichever slot it has by then
	}
	r.Seed = cmp.Or(r.Seed, 1+rand.Int64N(1<<31))
	r.announce()
	// From here on the reports exist, and say that the run is unfinished until it is not.
	if r.results, err = newResults(r.plan, began, abort); err != nil {
		return nil, err
	}

	if err := where.provide(ctx); err != nil {
		r.results.bootFailed(cmp.Or(context.Cause(ctx), err))
		if r.slot != nil && ctx.Err() != nil && !r.slot.HoldsFailure() {
			r.slot.Keep = false // a failed boot is worth a look, but half of one is not
		}
	} else {
		r.playAll(ctx)
	}
	stopped := context.Cause(ctx)
	teardown, cancel := cluster.WithTimeout(context.WithoutCancel(ctx), teardownTimeout)
	defer cancel()
	if errors.Is(stopped, docker.ErrLost) {
		stopped = fmt.Errorf("%w\n`netdrill clean` removes what is left of the cluster", stopped)
	} else {
		stopped = errors.Join(stopped, where.release(teardown))
	}

	final, err := r.results.finish()
	if errors.Is(stopped, errUnwritable) {
		err = nil // it has been said
	}
	err = errors.Join(stopped, err, final.Print(out))
	fmt.Fprintf(out, "Reports: %s\n", r.results.folder)
	return final, err
}

func (r *run) announce() {
	r.log.Printf("profile %s, Kubernetes %s, %s images, %d scenarios, seed %d", r.profile.Name, r.profile.Kubernetes, r.source(), len(r.scenarios), r.Seed)
	for _, deadline := range r.profile.Deadlines().All() {
		r.log.Printf("deadline for %s: %s", deadline.Name, deadline)
	}
}

func (r *run) abortFor(cause error) {
	if cause != nil {
		r.abort(cause)
	}
}
