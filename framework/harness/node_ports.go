package harness

import (
	"context"

	"github.com/onsi/ginkgo/v2"
	corev1 "k8s.io/api/core/v1"

	"github.com/netdrill/netdrill/fixtures"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/probe"
)

// IfNodePorts applies an option only where Services may have node ports, for a scenario that is worth running without.
func (e *Env) IfNodePorts(option fixtures.ServiceOption) fixtures.ServiceOption {
	if !e.Cluster.Offers.NodePorts {
		return func(*corev1.Service) {}
	}
	return option
}

// NodePortNumber returns the number that a scenario has for itself. On a cluster that others use it may be taken, so there
// it returns zero, which has the API choose one.
func (e *Env) NodePortNumber(own int32) int32 {
	if !e.Cluster.Offers.Dedicated {
		return 0
	}
	return own
}

// ProbeNodePorts is ProbeAtNodes for the Service's node ports. Where it may have none, the traffic is empty.
func (s *Service) ProbeNodePorts(ctx context.Context, protocol model.Protocol, options ...probe.Option) Traffic {
	ginkgo.GinkgoHelper()
	if !s.env.Cluster.Offers.NodePorts {
		return Traffic{env: s.env}
	}
	return s.env.ProbeAtNodes(ctx, s.NodePorts(protocol), options...)
}

// ProbeAtNodes probes ports of the nodes' own from the outside host or, without one, each from another node.
func (e *Env) ProbeAtNodes(ctx context.Context, targets Targets, options ...probe.Option) Traffic {
	ginkgo.GinkgoHelper()
	if e.Cluster.Offers.OutsideHost {
		return e.Probe(ctx, targets, probe.FromOutside(), options...)
	}
	traffic := Traffic{env: e}
	for _, node := range e.Cluster.NodeNames() {
		if own := targets.At(node); len(own) > 0 {
			traffic = traffic.And(e.Probe(ctx, own, probe.FromNodes().On(e.NextNode(node)), options...))
		}
	}
	return traffic
}
