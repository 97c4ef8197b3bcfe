package harness

import (
	"context"
	"errors"
	"net/netip"

	"github.com/onsi/ginkgo/v2"

	"github.com/netdrill/netdrill/fixtures"
	"github.com/netdrill/netdrill/framework/model"
)

// PodNames returns the names that a headless Service gives, or would give, to pods with some hostnames. Each is looked
// up on every DNS replica, over UDP and TCP. It is also used as Pod says.
func (s *Service) PodNames(ctx context.Context, hostnames ...string) Targets {
	ginkgo.GinkgoHelper()
	var targets Targets
	for _, hostname := range hostnames {
		name := s.env.Cluster.DNS.Domain.PodName(s.env.Namespace, s.name(), hostname)
		for _, family := range s.env.Cluster.Families() {
			for _, replica := range s.env.dnsReplicas(ctx, family) {
				targets = append(targets, s.lookUp(name, family.Record(), replica, model.UDP), s.lookUp(name, family.Record(), replica, model.TCP))
			}
		}
		targets = append(targets, s.Pod(ctx, hostname)...)
	}
	return targets
}

// Pod returns one pod of a headless Service as an application reaches it: looked up at the DNS Service, and then asked
// over HTTP.
func (s *Service) Pod(ctx context.Context, hostname string) Targets {
	ginkgo.GinkgoHelper()
	name, resolver := s.env.Cluster.DNS.Domain.PodName(s.env.Namespace, s.name(), hostname), s.env.dnsService(ctx)
	var targets Targets
	for _, family := range s.env.Cluster.Families() {
		request := s.lookUp(name, family.Record(), resolver, model.UDP)
		request.Protocol = model.HTTP
		request.Port = fixtures.HTTPPort
		targets = append(targets, request)
	}
	return targets
}

// Records returns the Service's own records of some types, on every DNS replica. SRV is for its port "tcp".
func (s *Service) Records(ctx context.Context, types ...model.RecordType) Targets {
	ginkgo.GinkgoHelper()
	var targets Targets
	for _, replica := range s.env.dnsReplicas(ctx, s.env.Cluster.MainFamily()) {
		for _, recordType := range types {
			name := s.env.Cluster.DNS.Domain.ServiceName(s.env.Namespace, s.name())
			if recordType == model.SRV {
				name = s.env.Cluster.DNS.Domain.PortName(s.env.Namespace, s.name(), s.port(model.TCP))
			}
			targets = append(targets, s.lookUp(name, recordType, replica, model.UDP))
		}
	}
	return targets
}

// Name returns the Service's name as pods look it up: at the DNS Service, over UDP and TCP.
func (s *Service) Name(ctx context.Context) Targets {
	ginkgo.GinkgoHelper()
	name, resolver := s.env.Cluster.DNS.Domain.ServiceName(s.env.Namespace, s.name()), s.env.dnsService(ctx)
	var targets Targets
	for _, family := range s.env.Cluster.Families() {
		targets = append(targets, s.lookUp(name, family.Record(), resolver, model.UDP), s.lookUp(name, family.Record(), resolver, model.TCP))
	}
	return targets
}

// Reverse returns the PTR records of some addresses that the Service should name, on every DNS replica.
func (s *Service) Reverse(ctx context.Context, addresses ...netip.Addr) (targets Targets) {
	ginkgo.GinkgoHelper()
	for _, replica := range s.env.dnsReplicas(ctx, s.env.Cluster.MainFamily()) {
		for _, address := range addresses {
			targets = append(targets, s.lookUp(model.ReverseName(address), model.PTR, replica, model.UDP))
		}
	}
	return targets
}

// AsResolved returns the Service's name as an application of another namespace writes it, in two ways, and as its C
// library then looks that up. The search list finds both within the cluster's zone, so no query goes upstream.
func (s *Service) AsResolved(ctx context.Context) (targets Targets) {
	ginkgo.GinkgoHelper()
	resolver := s.env.dnsService(ctx)
	for _, suffix := range []string{"", ".svc"} {
		target := s.lookUp(s.FullName(), model.AsResolver, resolver, model.UDP)
		target.Lookup.Written = s.name() + "." + s.env.Namespace + suffix
		targets = append(targets, target)
	}
	return targets
}

func (s *Service) lookUp(name string, recordType model.RecordType, server netip.AddrPort, transport model.Protocol) model.Target {
	return model.Target{
		Route: model.ByName, Service: s.name(),
		Lookup: model.Lookup{Name: name, Type: recordType, Server: server, Transport: transport},
	}
}

func (e *Env) dnsReplicas(ctx context.Context, family model.Family) []netip.AddrPort {
	ginkgo.GinkgoHelper()
	replicas, err := e.Cluster.DNSReplicas(ctx, family)
	e.Require(err, "find the DNS replicas")
	if len(replicas) < max(1, e.Cluster.KnownDNSReplicas) {
		e.stopOn(errors.New("a DNS replica is not ready, so it could not be asked"))
	}
	return replicas
}

func (e *Env) dnsService(ctx context.Context) netip.AddrPort {
	ginkgo.GinkgoHelper()
	resolver, err := e.Cluster.DNSService(ctx)
	e.Require(err, "find the DNS Service")
	return resolver
}
