package harness

import (
	"context"

	"github.com/onsi/ginkgo/v2"
	corev1 "k8s.io/api/core/v1"

	"github.com/netdrill/netdrill/fixtures"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/probe"
)

// IfOutside applies an option only where there is an outside host, for a scenario that is worth running without one.
func (e *Env) IfOutside(option fixtures.ServiceOption) fixtures.ServiceOption {
	if !e.Cluster.Offers.OutsideHost {
		return func(*corev1.Service) {}
	}
	return option
}

// StartOutsideServer starts a backend that is no pod, on the outside host. place chooses one of three addresses, and no
// two scenarios may have the same.
func (e *Env) StartOutsideServer(ctx context.Context, name string, place int) model.Pod {
	ginkgo.GinkgoHelper()
	server, err := e.drill.StartOutsideServer(ctx, name, place)
	e.stopOn(err)
	return server
}

// ProbeIfOutside has the outside host probe the Service's node ports. Without such a host the traffic is empty.
func (s *Service) ProbeIfOutside(ctx context.Context, protocol model.Protocol, options ...probe.Option) Traffic {
	ginkgo.GinkgoHelper()
	if !s.env.Cluster.Offers.OutsideHost {
		return Traffic{env: s.env}
	}
	return s.env.Probe(ctx, s.NodePorts(protocol), probe.FromOutside(), options...)
}
