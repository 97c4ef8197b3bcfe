package service

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/fixtures"
	. "github.com/netdrill/netdrill/framework/harness"
	"github.com/netdrill/netdrill/framework/kube"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/probe"
)

var _ = It("[service/proxy-name] leaves a Service alone while a label hands it to another proxy", func(ctx SpecContext) {
	env := New(ctx)
	deadline := env.Deadlines.Programming
	web := env.Deploy(ctx, fixtures.Workload{Name: "web", Replicas: 1})
	service := web.Expose(ctx)
	traffic := env.Probe(ctx, service.ClusterIP(model.HTTP), probe.FromInside(), probe.Every(60*time.Millisecond))
	Expect(traffic.Baseline(ctx)).To(Reach(web.Backends()))

	handed := service.Change(ctx, "naming another proxy", fixtures.Labelled(kube.ProxyNameLabel, "netdrill-none"))
	Expect(traffic.Since(ctx, handed)).To(SettleOn(web.Backends()).Within(deadline).As("it is not served"))

	back := service.Change(ctx, "removing the label", fixtures.Unlabelled(kube.ProxyNameLabel))
	Expect(traffic.Since(ctx, back)).To(SettleOn(web.Backends()).Within(deadline).As("it is served again"))
})
