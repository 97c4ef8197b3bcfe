// Package harness is what a scenario is written with: Ginkgo's face on a drill. Whatever cannot be set up stops the
// scenario as inconclusive; only an assertion can fail it.
package harness

import (
	"context"
	"errors"
	"fmt"

	"github.com/onsi/ginkgo/v2"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/drill"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/profile"
)

// Env is one scenario's world: a namespace of its own on the cluster, and the history of what it does there.
type Env struct {
	Cluster   *cluster.Cluster
	Namespace string
	Deadlines profile.Deadlines

	drill       *drill.Drill
	othersEnded <-chan struct{}
	// stopped says why the scenario could not go on. It is nil if it did, or if an assertion of its own ended it.
	stopped error
}

// New starts a scenario. When the spec ends, however it ends, its faults are healed and its history is saved.
func New(ctx context.Context) *Env {
	ginkgo.GinkgoHelper()
	if assigned == nil {
		ginkgo.Fail("scenarios need a cluster: run them with `netdrill run` or `make e2e`")
	}
	assignment := *assigned
	d, err := drill.Begin(ctx, drill.Config{
		ID:          assignment.Scenario,
		Cluster:     assignment.Cluster,
		EvidenceDir: assignment.EvidenceDir,
		Company:     assignment.Company,
		Log: func(line string) {
			ginkgo.By(line)
			assignment.Progress(line)
		},
	})
	e := &Env{Cluster: d.Cluster, Namespace: d.Namespace, Deadlines: d.Cluster.Profile.Deadlines(), drill: d, othersEnded: assignment.OthersEnded}
	ginkgo.DeferCleanup(e.finish, assignment.HistoryFile, ginkgo.NodeTimeout(finishTimeout))
	e.stopOn(err)
	e.stopOn(d.WatchServices(ctx))
	return e
}

// Worker returns the name of a worker, counting from 0. Every cluster has at least two.
func (e *Env) Worker(index int) string { return e.Cluster.Workers()[index].Name }

// Await waits, as set-up, until the API meets a condition.
func (e *Env) Await(ctx context.Context, condition Condition) {
	ginkgo.GinkgoHelper()
	_, err := e.drill.AwaitView(ctx, "the API", history.Now(), func(view history.View) error {
		if !condition.Met(view) {
			return errors.New("it is not so")
		}
		return nil
	})
	e.Require(err, "wait until "+condition.Name)
}

// AwaitNode waits, as set-up, until a node takes pods and all of its own are ready.
func (e *Env) AwaitNode(ctx context.Context, node string) {
	ginkgo.GinkgoHelper()
	e.Require(cluster.Await(ctx, node, func(ctx context.Context) error { return e.Cluster.NodeReady(ctx, node) }), "use "+node)
}

// Mark records something that the scenario does by other means than the harness, and returns it as a cause.
func (e *Env) Mark(what string) history.Moment { return e.drill.Act(what).Outset() }

// Require stops the scenario as inconclusive if a step of its set-up went wrong.
func (e *Env) Require(err error, step string) {
	ginkgo.GinkgoHelper()
	if err != nil {
		e.stopOn(fmt.Errorf("could not %s: %w", step, err))
	}
}

// stopOn stops the scenario as inconclusive, if there is an error, or skips it if that says so.
func (e *Env) stopOn(err error) {
	ginkgo.GinkgoHelper()
	if skip, is := errors.AsType[drill.SkipError](err); is {
		ginkgo.Skip(skip.Reason)
	}
	if err != nil {
		e.stopped = err
		ginkgo.Fail(err.Error())
	}
}

// caused returns the cause of an action, unless that went wrong.
func (e *Env) caused(cause history.Moment, err error) history.Moment {
	ginkgo.GinkgoHelper()
	e.stopOn(err)
	return cause
}

func (e *Env) snapshot() *history.History { return e.drill.Recorder.Snapshot() }

func (e *Env) report(format string, args ...any) { e.drill.Log(fmt.Sprintf(format, args...)) }
