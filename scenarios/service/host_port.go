package service

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/fixtures"
	. "github.com/netdrill/netdrill/framework/harness"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/probe"
	"github.com/netdrill/netdrill/framework/profile"
)

var _ = It("[service/host-port] answers at a hostPort for as long as its pod lives", Needs(profile.HostPorts), func(ctx SpecContext) {
	env := New(ctx)
	deadline := env.Deadlines.Programming
	web := env.DeployEverywhere(ctx, fixtures.Workload{Name: "web", HostPorts: true, PortShift: 10_100})
	pods := web.Backends()
	control := env.Deploy(ctx, fixtures.Workload{Name: "control", Replicas: 1}).Backends()
	Expect(env.ProbeLocally(ctx, control).Baseline(ctx)).To(Reach(control))

	ports := env.HostPorts(pods, model.TCP, model.UDP)
	rate := probe.Every(env.Interval(10, 250))
	traffic := env.Probe(ctx, ports, probe.FromOutside(), rate)
	for _, node := range env.Cluster.NodeNames() {
		traffic = traffic.And(env.Probe(ctx, ports.At(node, env.NextNode(node)), probe.FromInside().On(node), rate))
	}
	Expect(traffic.Since(ctx, env.Mark("sending to the host ports"))).To(SettleOn(pods).WithoutLoss().As("each leads to its node's pod"))

	scaled := web.Scale(ctx, 0)
	env.Await(ctx, AllGone(pods))
	gone := env.Mark("seeing the pods go").Following(scaled)
	Expect(traffic.Since(ctx, gone)).To(BeRefusedDespite(nil).Within(deadline).As("they close with their pods"))
})
