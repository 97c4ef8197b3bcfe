package service

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/fixtures"
	. "github.com/netdrill/netdrill/framework/harness"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/probe"
	"github.com/netdrill/netdrill/framework/profile"
)

var _ = It("[service/sctp] carries SCTP at the cluster IP and the node port", Needs(profile.SCTP), func(ctx SpecContext) {
	env := New(ctx)
	web := env.DeployEverywhere(ctx, fixtures.Workload{Name: "web", SCTP: true})
	pods := web.Backends()
	Expect(env.ProbeLocally(ctx, pods).Baseline(ctx)).To(Reach(pods))

	service := web.Expose(ctx, fixtures.OnlySCTP, fixtures.NodePort)
	rate := probe.Every(60 * time.Millisecond)
	traffic := env.Probe(ctx, service.ClusterIP(model.SCTP), probe.FromInside(), rate).
		And(env.Probe(ctx, service.NodePorts(model.SCTP), probe.FromOutside(), rate))
	Expect(traffic.Since(ctx, service.Created)).To(SettleOn(pods).Within(env.Deadlines.Programming).As("every backend answers"))
})
