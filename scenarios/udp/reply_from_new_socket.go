package udp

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

var _ = It("[udp/reply-from-new-socket] delivers a reply from a new socket whenever the server saw the client's own address", Needs(profile.OutsideHost), func(ctx SpecContext) {
	env := New(ctx)
	server := env.DeployEverywhere(ctx, fixtures.Workload{Name: "server"})
	masqueraded := server.Expose(ctx, fixtures.NodePort, fixtures.UDPTargetPort(fixtures.AnewUDPPort))
	local := server.Expose(ctx, fixtures.Named("local"), fixtures.NodePort, fixtures.ExternalLocal)
	send := func(targets Targets, from probe.From) Traffic {
		return env.Probe(ctx, targets, from, probe.AnySender(), probe.Every(80*time.Millisecond))
	}
	behindNAT := send(masqueraded.NodePorts(model.UDP), probe.FromOutside())
	seenAsItself := send(local.ClusterIP(model.UDP), probe.FromPods()).And(send(local.NodePorts(model.UDP), probe.FromOutside()))
	Expect(seenAsItself.Baseline(ctx)).To(Reach(server.Backends()))

	changed := local.Change(ctx, "having the server reply from new sockets", fixtures.UDPTargetPort(fixtures.AnewUDPPort))
	Expect(seenAsItself.Since(ctx, changed)).To(SettleOn(server.Backends()).Within(env.Deadlines.Programming).As("the replies arrive"))
	seenAsItself.And(behindNAT).RecordAnswers("Replies from a new socket that arrived", func(target model.Target) string {
		switch {
		case target.Route == model.ByClusterIP:
			return "cluster IP"
		case target.Service == "local":
			return target.Node + ", Local"
		default:
			return target.Node + ", behind NAT"
		}
	})
})
