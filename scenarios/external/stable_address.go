package external

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/fixtures"
	. "github.com/netdrill/netdrill/framework/harness"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/probe"
	"github.com/netdrill/netdrill/framework/profile"
)

// Serial, as another scenario could be given the address while its Service is gone.
var _ = It("[lb/stable-address] keeps a balancer's address, and gives it to no second Service", Serial, Needs(profile.LoadBalancer), func(ctx SpecContext) {
	env := New(ctx)
	deadline := env.Deadlines.Programming
	web := env.Deploy(ctx, fixtures.Workload{Name: "web", Replicas: 1})
	rival := env.Deploy(ctx, fixtures.Workload{Name: "rival", Replicas: 1})
	// This takes the address that is given out first, so that ours cannot come back merely by being first.
	decoy := web.Expose(ctx, fixtures.Named("decoy"), fixtures.LoadBalancer)
	decoy.AwaitAddresses(ctx)
	service := web.Expose(ctx, fixtures.LoadBalancer)
	addresses := service.AwaitAddresses(ctx)
	traffic := env.Probe(ctx, service.BalancerIP(model.HTTP), probe.FromOutside())
	Expect(traffic.Baseline(ctx)).To(Reach(web.Backends()))

	replaced := web.Replace(ctx, web.Backends()...)
	changes := env.Stage(ctx, replaced.Outset(), service.Readdressed())
	Expect(traffic.Since(ctx, replaced)).To(SettleOn(web.Backends()).Within(deadline).As("it survives the pods' replacement"))
	edited := service.Change(ctx, "changing another port", fixtures.WebPorts(80, 443))
	Expect(traffic.Since(ctx, edited.Outset())).To(SettleOn(web.Backends()).WithoutLoss().As("it survives an edit"))
	env.ObserveUntil(ctx, edited, deadline)
	Expect(changes).To(NeverHappen())

	decoy.Delete(ctx)
	deleted := service.Delete(ctx)
	recreated := service.Recreate(ctx, fixtures.LoadBalancerAt(addresses...))
	Expect(env.Fact("a recreated Service gets the address that it asks for", fmt.Sprint(service.AwaitAddresses(ctx)))).To(Be(fmt.Sprint(addresses)))
	Expect(traffic.Since(ctx, recreated.Following(deleted))).To(SettleOn(web.Backends()).Within(deadline).As("and answers there"))

	// A second Service asks for the same address. The first must go on answering every request there.
	claimant := rival.Expose(ctx, fixtures.LoadBalancerAt(addresses...))
	env.ObserveUntil(ctx, claimant.Created, deadline)
	Expect(env.Stage(ctx, claimant.Created, claimant.Readdressed().As("the second claimant gets an address"))).To(NeverHappen())
})
