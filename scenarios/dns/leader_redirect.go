package dns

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

var _ = It("[dns/leader-redirect] takes writes to the leader from inside, and shows why a redirect fails from outside", Needs(profile.OutsideHost), func(ctx SpecContext) {
	env := New(ctx)
	rate, deadline := probe.Every(150*time.Millisecond), env.Deadlines.Programming
	db := env.Deploy(ctx, fixtures.Workload{Name: "db", Replicas: 2, Stateful: true, Leader: "db-0"})
	leader := db.Backends()[0]
	Expect(env.Probe(ctx, db.Expose(ctx, fixtures.Headless).Pod(ctx, leader.Name), probe.FromPods(), rate).Baseline(ctx)).To(Reach(db.Backends()))

	anyPod := db.Expose(ctx, fixtures.Named("any"))
	follower := db.Expose(ctx, fixtures.OnlyPod("db-1"), fixtures.NodePort)
	onlyLeader := db.Expose(ctx, fixtures.OnlyPod(leader.Name), fixtures.NodePort)
	fromPods := env.Probe(ctx, anyPod.ClusterIP(model.HTTP).Writing(leader), probe.FromPods(), rate)
	redirected := env.Probe(ctx, follower.NodePorts(model.HTTP).At(env.Worker(0)).Writing(leader), probe.FromOutside(), rate)
	straight := env.Probe(ctx, onlyLeader.NodePorts(model.HTTP).Writing(leader), probe.FromOutside(), rate)
	Expect(fromPods.Since(ctx, onlyLeader.Created)).To(SettleOn(db.Backends()).Within(deadline).As("writes from pods land on the leader"))
	Expect(redirected.Since(ctx, onlyLeader.Created)).To(SettleOn(db.Backends()).Within(deadline).As("outside, a redirect cannot be followed"))
	Expect(straight.Since(ctx, onlyLeader.Created)).To(SettleOn(db.Backends()).Within(deadline).As("a node port for the leader alone works"))

	// These are the very places that the outside host has just failed to reach.
	Expect(follower.WriteThroughAPIServer(ctx, "the API server's proxy leaves the leader's name in a redirect", ToName)).To(
		Be("307 to " + model.UsualDomain.PodName(env.Namespace, "db", leader.Name)))
	Expect(follower.WriteThroughAPIServer(ctx, "and likewise its address", ToAddress)).To(Be("307 to " + leader.MainAddress().String()))
})
