// Package run carries out a run: it checks the input, gets a cluster from a provider, plays each scenario in a process
// of its own, judges the histories that they leave, and writes the reports.
package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"runtime"
	"strings"
	"time"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/internal/background"
	"github.com/netdrill/netdrill/internal/base/progress"
	"github.com/netdrill/netdrill/internal/provider"
	"github.com/netdrill/netdrill/internal/report"
)

const releaseTimeout = 3 * time.Minute

// run is one run in progress.
type run struct {
	plan
	log      *progress.Log
	provided provider.Provided
	// background is set once there is a cluster.
	background *background.Services
	results    *results
	room       room
	forecast   *forecast
	// abort ends the run early, for a cause that no scenario is to blame for.
	abort context.CancelCauseFunc
}

// Run carries out a run, and returns its report, which is nil if it could not start. An error beside a report means that
// it could not run to its end, or could not clean up.
func Run(ctx context.Context, options Options, catalogue []Scenario, out io.Writer) (*report.Run, error) {
	p, err := options.check(catalogue)
	if err != nil {
		return nil, err
	}
	return p.carryOut(ctx, out)
}

func (p plan) carryOut(interruptible context.Context, out io.Writer) (*report.Run, error) {
	began := time.Now()
	ctx, abort := context.WithCancelCause(interruptible)
	defer abort(nil)
	r := &run{plan: p, log: progress.New(out), abort: abort}
	stopTimeout := r.startTimeout(ctx)
	defer stopTimeout()
	if err := r.provider.Prepare(ctx, r.log, abort); err != nil {
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	defer r.provider.Close()
	r.cluster = r.provider.Describe()
	if err := r.checkRoom(); err != nil {
		return nil, err
	}
	r.Seed = cmp.Or(r.Seed, 1+rand.Int64N(1<<31))
	r.announce()

	// From here on the reports exist, and say that the run is unfinished until it is not.
	results, err := newResults(r.plan, began, abort)
	if err != nil {
		return nil, err
	}
	r.results = results
	r.room = r.roomOn(runtime.NumCPU())
	r.forecast = newForecast(batchesOf(r.playable(), r.room.sharesOutages), r.Repeat)
	var stopped error
	if idle := !r.Shard.IsZero() && len(r.playable()) == 0; idle {
		r.log.Printf("shard %s has no scenario to play, so it needs no cluster", r.Shard)
	} else {
		if r.provide(ctx) {
			r.playAll(ctx)
		}
		stopTimeout()
		stopped = r.release(ctx)
	}
	if reason, cut := whyCutShort(ctx); cut {
		r.results.endedEarly(reason)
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
	p := r.cluster.Profile
	scenarios := fmt.Sprintf("%d scenarios", len(r.scenarios))
	if !r.Shard.IsZero() {
		scenarios = fmt.Sprintf("shard %s with %d of %d scenarios", r.Shard, len(r.scenarios), len(r.selection))
	}
	r.log.Printf("profile %s, Kubernetes %s, %s images, %s, seed %d", p.Name, p.Kubernetes, r.cluster.Images, scenarios, r.Seed)
	if !r.Verbose {
		return
	}
	for _, deadline := range p.Deadlines().All() {
		r.log.Printf("deadline for %s: %s", deadline.Name, deadline)
	}
}

// provide gets the cluster, records how that went, and reports whether there is one.
func (r *run) provide(ctx context.Context) bool {
	provided, err := r.provider.Provide(ctx, provider.Request{Needs: r.needs(), EvidenceDir: r.results.folder.Evidence("cluster/boot")})
	r.provided = provided
	if err == nil {
		r.background = background.New(provided.Cluster)
		err = r.fillBackground(ctx, r.cluster.Profile.BackgroundServices)
	}
	if err != nil {
		r.results.bootFailed(provided, cmp.Or(context.Cause(ctx), err))
		return false
	}
	if len(provided.Drift) > 0 {
		r.log.Printf("warning: this run cannot pass, as the kept cluster has been changed: %s", strings.Join(provided.Drift, "; "))
	}
	r.results.booted(provided)
	return true
}

// release gives up the cluster, even if ctx has ended. It returns the error that stopped the run early, and what went
// wrong since.
func (r *run) release(ctx context.Context) error {
	stopped := context.Cause(ctx)
	if lost, is := errors.AsType[provider.LostError](stopped); is {
		return fmt.Errorf("%w\n%s", stopped, lost.Advice)
	}
	if _, cut := whyCutShort(ctx); cut {
		stopped = nil
	}
	notEmptied := r.emptyBackground(ctx)
	ctx, cancel := cluster.WithTimeout(context.WithoutCancel(ctx), releaseTimeout)
	defer cancel()
	return errors.Join(stopped, notEmptied, r.provider.Release(ctx))
}
