package service

import (
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/fixtures"
	"github.com/netdrill/netdrill/framework/diagnosis"
	. "github.com/netdrill/netdrill/framework/harness"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/probe"
	"github.com/netdrill/netdrill/framework/profile"
)

var _ = It("[service/misconfigured] refuses promptly for three common mistakes, and tells them apart", Needs(profile.NodeShell), func(ctx SpecContext) {
	const closedPort = 7999
	env := New(ctx)
	web := env.Deploy(ctx, fixtures.Workload{Name: "web", Replicas: 1})
	shy := env.Deploy(ctx, fixtures.Workload{Name: "shy", Replicas: 1, Loopback: true})
	pods := slices.Concat(web.Backends(), shy.Backends())
	trafficTo := func(service *Service) Traffic {
		return env.Probe(ctx, service.ClusterIP(model.TCP), probe.FromPods(), probe.Every(80*time.Millisecond))
	}
	Expect(trafficTo(web.Expose(ctx)).Baseline(ctx)).To(Reach(pods))

	expectMistake := func(name string, service *Service, layer, where string) {
		GinkgoHelper()
		traffic := trafficTo(service)
		Expect(traffic.Since(ctx, service.Created)).To(SettleOn(nil).Within(env.Deadlines.Programming).As(name + " is refused"))
		Expect(traffic.Diagnosis(ctx, name+" is diagnosed", pods)).To(Be(layer + " (" + where + ")"))
	}
	expectMistake("a server on loopback", shy.Expose(ctx), diagnosis.LoopbackOnly, shy.Backends()[0].Node)
	expectMistake("a selector of nothing", web.Expose(ctx, fixtures.Named("nobody"), fixtures.Selecting("nobody")), diagnosis.NoEndpoints, "the API")
	expectMistake("a wrong targetPort", web.Expose(ctx, fixtures.Named("astray"), fixtures.TCPTargetPort(closedPort)),
		diagnosis.WrongTargetPort, web.Backends()[0].Node)
})
