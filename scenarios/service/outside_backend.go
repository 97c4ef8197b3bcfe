package service

import (
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/netdrill/netdrill/framework/harness"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/probe"
	"github.com/netdrill/netdrill/framework/profile"
)

var _ = It("[service/outside-backend] reaches hosts outside the cluster, by slices and by Endpoints", Needs(profile.OutsideHost), func(ctx SpecContext) {
	env := New(ctx)
	deadline := env.Deadlines.Programming
	primary := model.Pods{env.StartOutsideServer(ctx, "primary", 0)}
	standby := model.Pods{env.StartOutsideServer(ctx, "standby", 1)}
	both := slices.Concat(primary, standby)
	direct := env.Probe(ctx, PodIPs(both, model.TCP), probe.FromOutside(), probe.Every(100*time.Millisecond))
	Expect(direct.Baseline(ctx)).To(Reach(both))

	// The model takes their backends from what is written, so no claim about them names any pod.
	bySlices := env.CreateService(ctx, "by-slices")
	byEndpoints := env.CreateService(ctx, "by-endpoints")
	rate := probe.Every(100 * time.Millisecond)
	toSlices := env.Probe(ctx, bySlices.ClusterIP(model.TCP, model.UDP), probe.FromInside(), rate)
	toEndpoints := env.Probe(ctx, byEndpoints.ClusterIP(model.TCP), probe.FromInside(), rate)
	follows := func(traffic Traffic, cause history.Moment, name string) {
		GinkgoHelper()
		Expect(traffic.Since(ctx, cause)).To(SettleOn(nil).Within(deadline).As(name))
	}

	listed := bySlices.WriteSlices(ctx, primary, standby)
	mirrored := byEndpoints.WriteEndpoints(ctx, primary)
	follows(toSlices, listed, "the host of each slice answers")
	follows(toEndpoints, mirrored, "the host in the Endpoints answers")

	listed = bySlices.WriteSlices(ctx, nil, standby)
	mirrored = byEndpoints.WriteEndpoints(ctx, standby)
	follows(toSlices, listed, "it follows its slices")
	follows(toEndpoints, mirrored, "it follows its Endpoints")
})
