package service

import (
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

var _ = It("[service/type-change] answers at what each type gains, and stops at what it gives up", Needs(profile.LoadBalancer, profile.OutsideHost), func(ctx SpecContext) {
	env := New(ctx)
	rate := probe.Every(100 * time.Millisecond)
	web := env.Deploy(ctx, fixtures.Workload{Name: "web", Replicas: 1})
	other := web.Expose(ctx, fixtures.Named("other"))
	service := web.Expose(ctx)
	clusterIP := env.Probe(ctx, service.ClusterIP(model.HTTP), probe.FromInside(), rate)
	name := env.Probe(ctx, service.Name(ctx), probe.FromPods(), rate)
	Expect(clusterIP.And(name).Baseline(ctx)).To(Reach(web.Backends()))
	follows := func(traffic Traffic, cause history.Moment, name string) {
		GinkgoHelper()
		Expect(traffic.Since(ctx, cause)).To(SettleOn(web.Backends()).Within(env.Deadlines.Programming).As(name))
	}

	opened := service.Change(ctx, "setting the type to NodePort", fixtures.NodePortsFrom(30040))
	nodePorts := env.Probe(ctx, service.NodePorts(model.HTTP), probe.FromOutside(), rate)
	follows(nodePorts, opened, "node ports answer")

	balanced := service.BecomeBalancer(ctx)
	balancer := env.Probe(ctx, service.BalancerIP(model.HTTP), probe.FromOutsideSteered(), rate)
	follows(balancer, balanced, "the balancer's address answers")

	closed := service.Change(ctx, "setting the type to ClusterIP", fixtures.ClusterIPOnly)
	follows(nodePorts.And(balancer), closed, "both stop")

	aliased := service.Change(ctx, "setting the type to ExternalName", fixtures.ExternalName(other.FullName()))
	follows(clusterIP, aliased, "the cluster IP stops")
	Expect(name.Since(ctx, aliased)).To(SettleOn(web.Backends()).Within(env.Deadlines.DNS).As("the name leads to the other Service"))

	restored := service.Change(ctx, "setting the type to ClusterIP again", fixtures.ClusterIPOnly)
	follows(env.Probe(ctx, service.ClusterIP(model.HTTP), probe.FromInside(), rate), restored, "a new cluster IP answers")
	Expect(name.Since(ctx, restored)).To(SettleOn(web.Backends()).Within(env.Deadlines.DNS).As("the name leads there"))
})
