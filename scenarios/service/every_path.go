package service

import (
	"fmt"
	"net/netip"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/fixtures"
	"github.com/netdrill/netdrill/framework/check"
	. "github.com/netdrill/netdrill/framework/harness"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/probe"
	"github.com/netdrill/netdrill/framework/profile"
)

var _ = It("[service/every-path] leads every kind of client, at every kind of address, to the right backends", Headline, Wants(profile.LoadBalancer), func(ctx SpecContext) {
	env := New(ctx)
	web := env.DeployEverywhere(ctx, fixtures.Workload{Name: "web"})
	pods := web.Backends()
	Expect(env.ProbeLocally(ctx, pods).Baseline(ctx)).To(Reach(pods))

	paths := exposeEveryPath(ctx, env, web)
	// The probes are too far apart to time anything, so they start once every proxy must know of the Services.
	env.ObserveUntil(ctx, paths.complete, env.Deadlines.Programming)
	traffic, exempt := paths.probeAll(ctx), paths.probeExempt(ctx)
	sent := env.Mark("sending on every path")
	Expect(exempt.And(traffic).Since(ctx, sent)).To(BeServedBy(pods).As(paths.kinds + " answers as its policy says"))

	probes := check.SamplesToReach(len(pods))
	tour := history.Deadline{
		Name: "tour", Limit: time.Duration(probes) * paths.interval,
		Derivation: fmt.Sprintf("%d probes, %s apart", probes, paths.interval),
	}
	Expect(traffic.Since(ctx, sent)).To(SettleOn(pods).Within(tour).As("each path reaches all of its backends"))
	if exempt.Len() > 0 {
		Expect(exempt.Since(ctx, sent)).To(SettleOn(pods).Within(tour).As("so do pods and nodes at a Local balancer's address"))
	}
})

// everyPathRate is in probes a second. It leaves room for the background scenarios where the cluster has only one core.
const everyPathRate = 200

// everyPath is one workload's Services, under each traffic policy.
type everyPath struct {
	env *Env
	// spread has both policies Cluster. externalLocal is nil on a cluster without an outside host.
	spread, internalLocal, externalLocal *Service
	externalIPs                          []netip.Addr
	// kinds says which kinds of address the cluster lets them have.
	kinds    string
	complete history.Moment
	interval time.Duration
}

func exposeEveryPath(ctx SpecContext, env *Env, web *Workload) everyPath {
	GinkgoHelper()
	p := everyPath{env: env, internalLocal: web.Expose(ctx, fixtures.Named("internal"), fixtures.InternalLocal)}
	if !env.Cluster.Offers.OutsideHost {
		return p.exposeInside(ctx, web)
	}
	p.kinds = "each cluster IP, node port and balancer's address"
	off, err := env.Cluster.ExternalIPsOff(ctx)
	env.Require(err, "read the proxy's features")
	if !off {
		p.kinds = "each cluster IP, node port, external IP and balancer's address"
		for _, family := range env.Cluster.Families() {
			p.externalIPs = append(p.externalIPs, env.Cluster.SpareIn(family).Routed)
		}
	}
	p.spread = web.Balance(ctx, fixtures.ExternalIPs(p.externalIPs...))
	p.externalLocal = web.Balance(ctx, fixtures.Named("external"), fixtures.ExternalLocal, fixtures.ExternalIPs(p.externalIPs...), fixtures.ShiftedPorts(100))
	p.complete = p.externalLocal.Addressed
	p.interval = env.Interval(38, everyPathRate)
	return p
}

// exposeInside gives the Service that spreads node ports at most, for a cluster without an outside host.
func (p everyPath) exposeInside(ctx SpecContext, web *Workload) everyPath {
	GinkgoHelper()
	p.spread = web.Expose(ctx, p.env.IfNodePorts(fixtures.NodePort))
	p.complete = p.spread.Created
	p.kinds = "each cluster IP"
	p.interval = p.env.Interval(8, everyPathRate)
	if p.env.Cluster.Offers.NodePorts {
		p.kinds = "each cluster IP and node port"
		p.interval = p.env.Interval(16, everyPathRate)
	}
	return p
}

// probeAll leaves out what Kubernetes leaves open: clients inside the cluster at an external IP, or at a node port whose
// policy is Local.
func (p everyPath) probeAll(ctx SpecContext) (traffic Traffic) {
	GinkgoHelper()
	send := func(targets Targets, from probe.From) {
		GinkgoHelper()
		traffic = traffic.And(p.env.Probe(ctx, targets, from, probe.Every(p.interval)))
	}
	both := []model.Protocol{model.TCP, model.UDP}
	send(p.spread.ClusterIP(both...), probe.FromInside())
	send(p.internalLocal.ClusterIP(both...), probe.FromInside())
	if !p.env.Cluster.Offers.NodePorts {
		return traffic
	}
	for _, node := range p.env.Cluster.NodeNames() {
		send(p.spread.NodePorts(both...).At(node, p.env.NextNode(node)), probe.FromInside().On(node))
	}
	if p.externalLocal == nil {
		return traffic
	}
	send(p.spread.BalancerIP(both...), probe.FromInside())
	for _, service := range []*Service{p.spread, p.externalLocal} {
		send(service.NodePorts(both...), probe.FromOutside())
		send(service.BalancerIP(both...), probe.FromOutsideSteered())
		if len(p.externalIPs) > 0 {
			send(service.ExternalIPs(p.externalIPs, both...), probe.FromOutsideSteered())
		}
	}
	return traffic
}

// probeExempt sends from inside to the balancer's address whose policy is Local, which must not bind those clients.
func (p everyPath) probeExempt(ctx SpecContext) (traffic Traffic) {
	GinkgoHelper()
	if p.externalLocal == nil {
		return traffic
	}
	return p.env.Probe(ctx, p.externalLocal.BalancerIP(model.TCP, model.UDP), probe.FromInside(), probe.Every(p.interval))
}
