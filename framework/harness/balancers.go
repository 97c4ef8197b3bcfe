package harness

import (
	"context"
	"net/netip"

	"github.com/onsi/ginkgo/v2"

	"github.com/netdrill/netdrill/fixtures"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
)

// Balance creates a LoadBalancer Service for a workload, and waits for its address.
func (w *Workload) Balance(ctx context.Context, options ...fixtures.ServiceOption) *Service {
	ginkgo.GinkgoHelper()
	service := w.Expose(ctx, append(options, w.env.atFreeAddresses(ctx))...)
	service.AwaitAddresses(ctx)
	return service
}

// BecomeBalancer makes it a LoadBalancer Service. The cause takes effect when it has its address.
func (s *Service) BecomeBalancer(ctx context.Context) history.Moment {
	ginkgo.GinkgoHelper()
	changed := s.Change(ctx, "setting the type to LoadBalancer", s.env.atFreeAddresses(ctx))
	s.AwaitAddresses(ctx)
	return s.Addressed.Following(changed)
}

func (e *Env) atFreeAddresses(ctx context.Context) fixtures.ServiceOption {
	ginkgo.GinkgoHelper()
	if !e.Cluster.Offers.Dedicated { // whose balancer has addresses of its own
		return fixtures.LoadBalancer
	}
	addresses, err := e.drill.FreeBalancerAddresses(ctx)
	e.stopOn(err)
	return fixtures.LoadBalancerAt(addresses...)
}

// BalanceThrough says in the status of a Service with fixtures.OwnBalancer that a server is its balancer, with the ipMode Proxy.
func (s *Service) BalanceThrough(ctx context.Context, server model.Pod) history.Moment {
	ginkgo.GinkgoHelper()
	return s.env.caused(s.service.SetProxyBalancer(ctx, server.Addresses()))
}

// AwaitAddresses waits, as set-up, until a LoadBalancer Service has an address in each family, and returns them.
func (s *Service) AwaitAddresses(ctx context.Context) []netip.Addr {
	ginkgo.GinkgoHelper()
	s.env.stopOn(s.service.AwaitAddresses(ctx))
	s.Addressed = history.Moment{What: "giving " + s.name() + " its address", Began: s.Created.Began, At: history.Now()}
	return s.service.Current().BalancerIPs()
}

// Balancer is HAProxy outside the cluster, before one Service's node ports.
type Balancer struct {
	service *Service
	address netip.Addr
}

// StartBalancer spreads connections over the Service's HTTP node port on every node. It is removed when the scenario
// ends. There is one for a cluster, so the scenario must be Serial, and it must need profile.ReverseProxy.
func (s *Service) StartBalancer(ctx context.Context) Balancer {
	ginkgo.GinkgoHelper()
	var nodePorts []netip.AddrPort
	for _, target := range s.NodePorts(model.HTTP) {
		nodePorts = append(nodePorts, target.AddrPort())
	}
	address, err := s.env.drill.StartBalancer(ctx, nodePorts)
	s.env.stopOn(err)
	return Balancer{s, address}
}

// Checking returns where the balancer takes the traffic that it spreads by one check.
func (b Balancer) Checking(check fixtures.NodeCheck) Targets {
	return Targets{{Route: model.ByReverseProxy, Service: b.service.name(), Protocol: model.HTTP, Address: b.address, Port: uint16(check)}}
}

// Ingress is HAProxy in a pod, behind a LoadBalancer Service.
type Ingress struct {
	// Addressed is when it was seen to have its address.
	Addressed history.Moment

	front *Service
}

// DeployIngress takes the path /NAME to each Service. The scenario must need profile.ReverseProxy and a load balancer.
func (e *Env) DeployIngress(ctx context.Context, services ...*Service) Ingress {
	ginkgo.GinkgoHelper()
	const name = "ingress"
	routes := map[string]netip.AddrPort{}
	for _, service := range services {
		routes[service.name()] = service.ClusterIP(model.HTTP)[0].AddrPort()
	}
	objects, err := fixtures.IngressManifest(name, e.Cluster.HAProxyImage, routes, e.Cluster.Profile.Has(model.IPv6))
	e.Require(err, "render the ingress")
	workload, err := e.drill.DeployManifest(ctx, name, objects)
	e.stopOn(err)
	front := (&Workload{e, workload}).Balance(ctx)
	return Ingress{front.Addressed, front}
}

// To returns the ingress's path to one Service.
func (i Ingress) To(service *Service) Targets {
	ginkgo.GinkgoHelper()
	targets := i.front.BalancerIP(model.HTTP)
	for i := range targets {
		targets[i].Route = model.ByReverseProxy
		targets[i].Service = service.name()
		targets[i].Path = "/" + service.name()
	}
	return targets
}
