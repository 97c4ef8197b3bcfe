package external

import (
	"fmt"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/fixtures"
	. "github.com/netdrill/netdrill/framework/harness"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/probe"
	"github.com/netdrill/netdrill/framework/profile"
)

var _ = It("[lb/proxy-mode] lets traffic reach a balancer whose ipMode is Proxy, and closes node ports that are given up", Needs(profile.OutsideHost), func(ctx SpecContext) {
	env := New(ctx)
	deadline := env.Deadlines.Programming
	rate := probe.Every(100 * time.Millisecond)
	// The balancer answers in its own name, so an answer from the pod shows that a node took a short cut.
	balancer := model.Pods{env.StartOutsideServer(ctx, "balancer", 2)}
	web := env.Deploy(ctx, fixtures.Workload{Name: "web", Replicas: 1})
	service := web.Expose(ctx, fixtures.NodePortsFrom(30020), fixtures.OwnBalancer)
	toBalancer := env.Probe(ctx, slices.Concat(PodIPs(balancer, model.TCP), PodIPs(balancer, model.UDP)), probe.FromInside(), rate)
	clusterIP := env.Probe(ctx, service.ClusterIP(model.TCP), probe.FromInside(), rate)
	nodePorts := env.Probe(ctx, service.NodePorts(model.TCP, model.UDP), probe.FromOutside(), rate)
	Expect(toBalancer.And(clusterIP).And(nodePorts).Baseline(ctx)).To(Reach(slices.Concat(balancer, web.Backends())))

	balanced := service.BalanceThrough(ctx, balancer[0])
	Expect(toBalancer.Since(ctx, balanced.Outset())).To(SettleOn(balancer).WithoutLoss().As("no node takes a short cut"))

	// A proxy that has seen this change has seen the balancer too, and that claim goes on standing.
	closed := service.Change(ctx, "giving up the node ports", fixtures.WithoutNodePorts)
	Expect(nodePorts.Since(ctx, closed)).To(SettleOn(web.Backends()).Within(deadline).As("no node port is open"))
	Expect(env.Fact("none is given out anew", fmt.Sprint(service.NodePorts(model.TCP)[0].Port))).To(Be("0"))
})
