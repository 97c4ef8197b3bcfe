package udp

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/netdrill/netdrill/framework/harness"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/probe"
)

// establishFlows opens a flow to a Service's cluster IP from every pod and node, each from one fixed port. It returns
// once the server answers all of them.
func establishFlows(ctx SpecContext, env *Env, service *Service, server *Workload) Traffic {
	GinkgoHelper()
	// A proxy that works at the socket routes a flow once, as it is opened, so every proxy must know of the Service first.
	env.ObserveUntil(ctx, service.Created, env.Deadlines.Programming)
	flows := env.Probe(ctx, service.ClusterIP(model.UDP), probe.FromInside(), probe.Held())
	Expect(flows.Baseline(ctx)).To(Reach(server.Backends()))
	return flows
}
