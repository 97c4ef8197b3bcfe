// Package harness is what a scenario is written with: it deploys, probes, breaks and claims, and records all of that
// in a history. Whatever cannot be set up stops the scenario as inconclusive; only an assertion can fail it.
package harness

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/onsi/ginkgo/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/kube"
	"github.com/netdrill/netdrill/framework/probe"
	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/provider/health"
	"github.com/netdrill/netdrill/internal/run/session"
)

// Headline labels the few scenarios that give the most for the least time.
var Headline = ginkgo.Label("headline")

// Needs labels a scenario with what it needs of a cluster. A run provides that, or else skips the scenario.
func Needs(capabilities ...profile.Capability) ginkgo.Labels {
	labels := make(ginkgo.Labels, len(capabilities))
	for i, capability := range capabilities {
		labels[i] = "needs:" + string(capability)
	}
	return labels
}

// Env is one scenario's world: a namespace of its own on the cluster, and the history of what it does there.
type Env struct {
	Cluster   *cluster.Cluster
	Namespace string
	Deadlines profile.Deadlines

	session   session.Session
	api       *cluster.API
	recorder  *history.Recorder
	prober    *probe.Prober
	services  []*Service
	lingering []*Workload
	outages   []*Outage
	balanced  bool
	// stopped says why the scenario could not go on. It is zero if it did, or if an assertion of its own ended it.
	stopped      history.Ending
	stopWatching func()
}

// New starts a scenario. When the spec ends, however it ends, its faults are healed and its history is saved.
func New(ctx context.Context) *Env {
	ginkgo.GinkgoHelper()
	s, err := session.Current()
	if err != nil {
		ginkgo.Fail(err.Error())
	}
	e := &Env{
		Cluster: s.Cluster, Deadlines: s.Cluster.Profile.Deadlines(), session: s,
		recorder: history.NewRecorder(s.Scenario, s.Cluster.Profile.Timings.SyncPeriod), stopWatching: func() {},
	}
	e.prober = probe.New(e.Cluster, e.recorder)
	ginkgo.DeferCleanup(e.finish, ginkgo.NodeTimeout(finishTimeout))

	e.api, err = e.Cluster.API()
	e.Require(err, "connect to the API server")
	versions, err := e.Cluster.Versions(ctx)
	e.Require(err, "find the versions of the cluster's components")
	e.recorder.AddDeviations(e.Cluster.Profile.Deviations(s.Scenario, versions)...)
	labels := map[string]string{health.RunLabel: e.Cluster.Name}
	if !e.Cluster.Offers.Dedicated {
		labels[health.PodSecurityLabel] = "baseline"
	}
	namespace, err := e.api.CoreV1().Namespaces().Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{
		GenerateName: cluster.ScenarioNamespacePrefix + strings.ReplaceAll(s.Scenario, "/", "-") + "-",
		Labels:       labels,
	}}, metav1.CreateOptions{})
	e.Require(err, "create a namespace")
	e.Namespace, e.prober.Namespace = namespace.Name, namespace.Name
	e.Require(e.watch(ctx), "watch the API")
	return e
}

// watch records the machine's load, the nodes' changes, and those of the namespace, until the scenario ends.
func (e *Env) watch(ctx context.Context) error {
	watcher := kube.New(ctx, e.api, e.recorder)
	e.stopWatching = watcher.Stop
	if e.Cluster.Offers.SharedProcessors {
		watcher.Load()
	}
	return cmp.Or(watcher.Nodes(ctx), watcher.Backends(ctx, e.Namespace, ""), watcher.Services(ctx, e.Namespace))
}

// Worker returns the name of a worker, counting from 0. Every cluster has at least two.
func (e *Env) Worker(index int) string { return e.Cluster.Workers()[index].Name }

func (e *Env) node(name string) cluster.Node {
	ginkgo.GinkgoHelper()
	node, err := e.Cluster.Node(name)
	e.Require(err, "find "+name)
	return node
}

// Await waits, as set-up, until the API meets a condition.
func (e *Env) Await(ctx context.Context, condition Condition) {
	ginkgo.GinkgoHelper()
	e.Require(cluster.Await(ctx, "the API", func(context.Context) error {
		if h := e.recorder.Snapshot(); !condition.Met(h.ViewAt(h.Ended)) {
			return errors.New("it is not so")
		}
		return nil
	}), "wait until "+condition.Name)
}

// AwaitNode waits, as set-up, until a node takes pods and all of its own are ready.
func (e *Env) AwaitNode(ctx context.Context, node string) {
	ginkgo.GinkgoHelper()
	e.Require(cluster.Await(ctx, node, func(ctx context.Context) error { return e.Cluster.NodeReady(ctx, node) }), "use "+node)
}

// Require stops the scenario as inconclusive if a step of its set-up went wrong.
func (e *Env) Require(err error, step string) {
	ginkgo.GinkgoHelper()
	if err != nil {
		e.stop(fmt.Sprintf("could not %s: %v", step, err))
	}
}

func (e *Env) stop(reason string) {
	ginkgo.GinkgoHelper()
	e.stopped = history.Ending{Kind: history.Stopped, Reason: reason}
	ginkgo.Fail(reason)
}

// begin records that the scenario is about to disturb something, and returns the start of that cause.
func (e *Env) begin(what string) history.Moment {
	return e.record(history.Event{Kind: history.Action, What: what})
}

func (e *Env) record(event history.Event) history.Moment {
	e.report("%s", event.What)
	return history.Moment{What: event.What, Began: e.recorder.AddEvent(event)}
}

// Mark records something that the scenario does by other means than the harness, and returns it as a cause.
func (e *Env) Mark(what string) history.Moment { return e.begin(what).Outset() }

func (e *Env) report(format string, args ...any) {
	line := fmt.Sprintf(format, args...)
	ginkgo.By(line)
	session.Report(line)
}
