package dns

import (
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/fixtures"
	. "github.com/netdrill/netdrill/framework/harness"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/probe"
)

var _ = It("[dns/records] gives the right ExternalName, SRV and PTR records", func(ctx SpecContext) {
	env := New(ctx)
	web := env.Deploy(ctx, fixtures.Workload{Name: "web", Replicas: 1})
	db := env.Deploy(ctx, fixtures.Workload{Name: "db", Replicas: 1, Stateful: true})
	pods := slices.Concat(web.Backends(), db.Backends())
	plain := web.Expose(ctx)
	headless := db.Expose(ctx, fixtures.Headless)
	alias := env.CreateService(ctx, "alias", fixtures.ExternalName(plain.FullName()))
	rate := probe.Every(env.Interval(14, 200))
	ask := func(targets ...Targets) Traffic {
		return env.Probe(ctx, slices.Concat(targets...), replicaClients(env), rate)
	}
	address := env.Cluster.MainFamily().Record()
	// From here on every replica knows both Services. A reverse name is outside the zone, so an early denial would be cached.
	Expect(ask(plain.Records(ctx, address), headless.Records(ctx, address)).Baseline(ctx)).To(Reach(pods))

	aliased := ask(alias.Records(ctx, model.CNAME, address))
	ports := ask(plain.Records(ctx, model.SRV))
	reverse := ask(plain.Reverse(ctx, plain.ClusterIPs()...), headless.Reverse(ctx, db.Backends()[0].Addresses()...))
	asked := env.Mark("asking for the other records")
	deadline := env.Deadlines.DNS
	Expect(aliased.Since(ctx, asked)).To(SettleOn(pods).Within(deadline).As("an ExternalName is an alias"))
	Expect(ports.Since(ctx, asked)).To(SettleOn(pods).Within(deadline).As("a named port has its SRV record"))
	Expect(reverse.Since(ctx, asked)).To(SettleOn(pods).Within(deadline).As("a cluster IP and a named pod have their PTR records"))

	changed := alias.Change(ctx, "pointing the alias elsewhere", fixtures.ExternalName(headless.FullName()))
	Expect(aliased.Since(ctx, changed)).To(SettleOn(pods).Within(deadline).As("the alias follows"))
})
