package policy

import (
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/fixtures"
	. "github.com/netdrill/netdrill/framework/harness"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/probe"
	"github.com/netdrill/netdrill/framework/profile"
)

var _ = It("[policy/through-service] enforces a NetworkPolicy at every address of a Service, and spares kubelet's probes", Needs(profile.NetworkPolicies, profile.LoadBalancer), func(ctx SpecContext) {
	env := New(ctx)
	rate := probe.Every(80 * time.Millisecond)
	web := env.DeployEverywhere(ctx, fixtures.Workload{Name: "web", Checks: fixtures.WithLiveness})
	friends := env.DeployEverywhere(ctx, fixtures.Workload{Name: "friend", AlsoClient: true}).Backends()
	pods := slices.Concat(web.Backends(), friends)
	// Kubernetes says what a policy does only where the client keeps its address, so the external policy is Local.
	service := web.Balance(ctx, fixtures.ExternalLocal)
	traffic := env.Probe(ctx, service.ClusterIP(model.TCP, model.UDP), probe.FromBackends(friends), rate).
		And(env.Probe(ctx, service.ClusterIP(model.TCP), probe.FromPods(), rate)).
		And(env.Probe(ctx, service.NodePorts(model.TCP), probe.FromOutsideAddresses(2), rate)).
		And(env.Probe(ctx, service.BalancerIP(model.TCP), probe.FromOutsideSteered(), rate))
	Expect(traffic.Baseline(ctx)).To(Reach(pods))
	follows := func(cause history.Moment, name string) {
		GinkgoHelper()
		Expect(traffic.Since(ctx, cause)).To(SettleOn(pods).Within(env.Deadlines.Programming).As(name))
	}

	denied := web.Isolate(ctx, "denying all", fixtures.Admitted{})
	follows(denied, "nobody is answered")
	env.ObserveUntil(ctx, denied, env.Deadlines.Checked(fixtures.LivenessFailures, fixtures.CheckPeriod, 0))
	Expect(env.Stage(ctx, denied, AnyUnready(web.Backends()).As("kubelet's probes fail"))).To(NeverHappen())
	Expect(env.Stage(ctx, denied, Restarted(web.Backends()))).To(NeverHappen())

	admitted := fixtures.Admitted{Workloads: []string{"friend"}}
	for _, family := range env.Cluster.Families() {
		admitted.Addresses = append(admitted.Addresses, env.Cluster.Outside.AddressIn(family))
	}
	follows(web.Isolate(ctx, "admitting some pods and one host", admitted), "only those are answered")
	follows(web.EndIsolation(ctx), "all are answered again")
})
