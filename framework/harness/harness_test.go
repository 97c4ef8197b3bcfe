package harness_test

import (
	"context"
	"io"
	"path/filepath"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/fixtures"
	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/drill/drilltest"
	"github.com/netdrill/netdrill/framework/fault"
	. "github.com/netdrill/netdrill/framework/harness"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/probe"
)

// spec is a scenario on a cluster in memory, and the result that its saved history must have.
type spec struct {
	serial  bool
	play    func(context.Context, *Env, *drilltest.Cluster)
	verdict check.Verdict
	reason  string
}

// serve proves a baseline, and returns its workload and traffic.
func serve(ctx context.Context, env *Env) (*Workload, Traffic) {
	web := env.Deploy(ctx, fixtures.Workload{Name: "web", Replicas: 1})
	traffic := env.Probe(ctx, web.Expose(ctx).ClusterIP(model.TCP), probe.FromPods(), probe.Every(4*time.Millisecond))
	Expect(traffic.Baseline(ctx)).To(Reach(web.Backends()))
	return web, traffic
}

var specs = map[string]spec{
	"passes": {verdict: check.Pass, play: func(ctx context.Context, env *Env, _ *drilltest.Cluster) {
		web, traffic := serve(ctx, env)
		Expect(traffic.Since(ctx, web.Scale(ctx, 0))).To(BeRefusedDespite(web.Backends()).Within(history.Deadline{Limit: time.Second}))
	}},
	"claims a refusal that the model does not expect": {
		verdict: check.Inconclusive, reason: "the model does not expect pod on worker",
		play: func(ctx context.Context, env *Env, _ *drilltest.Cluster) {
			web, traffic := serve(ctx, env)
			Expect(traffic.Since(ctx, env.Mark("nothing"))).To(BeRefusedDespite(web.Backends()).Within(env.Deadlines.Programming))
		},
	},
	"misses a claim": {verdict: check.Fail, reason: "the status", play: func(_ context.Context, env *Env, _ *drilltest.Cluster) {
		Expect(env.Fact("the status", "502")).To(Be("200"))
	}},
	"negates a claim": {verdict: check.Fail, reason: "cannot be negated", play: func(_ context.Context, env *Env, _ *drilltest.Cluster) {
		Expect(env.Fact("the status", "200")).NotTo(Be("200"))
	}},
	"gives no deadline": {verdict: check.Fail, reason: "needs a deadline", play: func(ctx context.Context, env *Env, _ *drilltest.Cluster) {
		Expect(env.Probe(ctx, nil, probe.FromPods()).Since(ctx, env.Mark("nothing"))).To(SettleOn(nil))
	}},
	"fails an assertion of its own": {verdict: check.Fail, reason: "to be empty", play: func(_ context.Context, env *Env, _ *drilltest.Cluster) {
		Expect(env.Namespace).To(BeEmpty())
	}},
	"cannot set up": {verdict: check.Inconclusive, reason: "could not read: EOF", play: func(_ context.Context, env *Env, _ *drilltest.Cluster) {
		env.Require(io.EOF, "read")
	}},
	"panics": {verdict: check.Inconclusive, reason: "the scenario panicked: a slip", play: func(context.Context, *Env, *drilltest.Cluster) {
		panic("a slip")
	}},
	"injects a fault beside others": {verdict: check.Inconclusive, reason: "must be marked Serial", play: func(ctx context.Context, env *Env, c *drilltest.Cluster) {
		env.Inject(ctx, &drilltest.Fault{Cluster: c, Node: drilltest.Worker})
	}},
	"cannot prove its fault": {serial: true, verdict: check.Inconclusive, reason: "could not prove the fault", play: func(ctx context.Context, env *Env, c *drilltest.Cluster) {
		env.Inject(ctx, &drilltest.Fault{Cluster: c, Node: drilltest.Worker, InjectErr: io.EOF})
	}},
	"cannot have its fault": {serial: true, verdict: check.Skipped, reason: "cannot be broken", play: func(ctx context.Context, env *Env, c *drilltest.Cluster) {
		env.Inject(ctx, &drilltest.Fault{Cluster: c, Node: drilltest.Worker, InjectErr: fault.ErrUnsupported})
	}},
}

// failuresExpected stands in for the test that Ginkgo would mark as failed.
type failuresExpected struct{}

func (failuresExpected) Fail() {}

// Ginkgo runs one suite in a process, so one test has all the specs.
func TestEachWayForASpecToEndIsSavedInItsHistory(t *testing.T) {
	dir := t.TempDir()
	for name, s := range specs {
		var decorators []any
		if s.serial {
			decorators = append(decorators, Serial)
		}
		It(name, decorators, func(ctx SpecContext) {
			c, err := drilltest.New()
			Expect(err).NotTo(HaveOccurred())
			c.Profile.Timings.SyncPeriod = 100 * time.Millisecond
			AssignScenario(ScenarioAssignment{
				Scenario: "test/one", Cluster: c.Cluster, HistoryFile: filepath.Join(dir, name), EvidenceDir: t.TempDir(), Progress: func(string) {},
			})
			s.play(ctx, New(ctx), c)
		})
	}
	RegisterFailHandler(Fail)
	RunSpecs(failuresExpected{}, "endings")

	for name, s := range specs {
		g := NewWithT(t)
		h, err := history.Load(filepath.Join(dir, name))
		g.Expect(err).NotTo(HaveOccurred(), name)
		result := check.History(h)
		g.Expect(result.Verdict).To(Equal(s.verdict), "%s: %s", name, result.Reason)
		g.Expect(result.Reason).To(ContainSubstring(s.reason), name)
	}
}
