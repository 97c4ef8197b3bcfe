package nodeloss

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/fixtures"
	. "github.com/netdrill/netdrill/framework/harness"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/probe"
)

// nodeLoss is a Service with a backend on every worker, under traffic, and a worker that is about to be lost.
type nodeLoss struct {
	env        *Env
	victim     string
	web        *Workload
	service    *Service
	victimPods model.Pods
	// avoidingVictim is all the traffic that does not pass the victim's proxy.
	avoidingVictim Traffic
}

// prepareNodeLoss returns once the traffic reaches every backend.
func prepareNodeLoss(ctx SpecContext, env *Env) *nodeLoss {
	GinkgoHelper()
	loss := &nodeLoss{env: env, victim: chooseVictim(ctx, env)}
	loss.web = env.Deploy(ctx, fixtures.Workload{Name: "web", Replicas: len(env.Cluster.Workers())})
	loss.service = loss.web.Expose(ctx, fixtures.NodePort)
	loss.victimPods = loss.web.RequireOn(loss.victim)
	loss.avoidingVictim = env.Probe(ctx, loss.service.ClusterIP(model.HTTP), probe.FromInside().Except(loss.victim)).
		And(env.Probe(ctx, loss.service.NodePorts(model.HTTP).NotAt(loss.victim), probe.FromOutside()))
	Expect(loss.avoidingVictim.Baseline(ctx)).To(Reach(loss.web.Backends()))
	return loss
}

// expectRecovery times each stage from the loss of the node until its pods serve elsewhere.
func (loss *nodeLoss) expectRecovery(ctx SpecContext, gone history.Moment) {
	env := loss.env
	deadlines := loss.env.Deadlines
	Expect(env.Stage(ctx, gone, NodeUnknown(loss.victim))).To(HappenWithin(deadlines.NodeLoss))
	Expect(env.Stage(ctx, gone, AllUnready(loss.victimPods))).To(HappenWithin(deadlines.NodeLoss))
	Expect(env.Stage(ctx, gone, loss.service.Dropped(loss.victimPods))).To(HappenWithin(deadlines.NodeLoss))
	Expect(loss.avoidingVictim.Since(ctx, gone)).To(
		SettleOn(loss.web.Backends().NotOn(loss.victim)).Within(deadlines.NodeLoss).As("traffic leaves the lost node"))

	taint := env.Stage(ctx, gone, NodeTainted(loss.victim))
	Expect(taint).To(HappenWithin(deadlines.Replacement))
	Expect(env.Stage(ctx, gone, AllEvicted(loss.victimPods))).To(HappenWithin(deadlines.Replacement))
	Expect(env.Stage(ctx, taint.Reached(), FirstEvicted(loss.victimPods))).To(HappenNoSoonerThan(deadlines.Toleration))
	Expect(env.Stage(ctx, gone, loss.web.Replaced(loss.victimPods))).To(HappenWithin(deadlines.Replacement))
	Expect(loss.avoidingVictim.Since(ctx, gone)).To(SettleOn(loss.web.Adopt(ctx, loss.victimPods)).Within(deadlines.Replacement).As("the replacements serve"))
}

// probeVictim starts the traffic that passes the victim's proxy.
func (loss *nodeLoss) probeVictim(ctx SpecContext) Traffic {
	GinkgoHelper()
	return loss.env.Probe(ctx, loss.service.ClusterIP(model.HTTP), probe.FromInside().On(loss.victim)).
		And(loss.env.Probe(ctx, loss.service.NodePorts(model.HTTP).At(loss.victim), probe.FromOutside()))
}

// expectToServeAgain adds a backend, which goes to the returned node because that node is the emptiest.
func (loss *nodeLoss) expectToServeAgain(ctx SpecContext, throughVictim Traffic) {
	scaled := loss.web.Scale(ctx, len(loss.web.Backends())+1)
	loss.web.RequireOn(loss.victim)
	Expect(loss.avoidingVictim.And(throughVictim).Since(ctx, scaled)).To(
		SettleOn(loss.web.Backends()).Within(loss.env.Deadlines.Programming).As("the returned node serves again"))
}
