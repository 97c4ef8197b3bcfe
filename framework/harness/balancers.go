package harness

import (
	"context"
	"errors"
	"math/rand/v2"
	"net/netip"
	"slices"
	"strings"

	"github.com/onsi/ginkgo/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/e2e-framework/klient/decoder"

	"github.com/netdrill/netdrill/fixtures"
	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/kube"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/internal/base/manifest"
)

// Balance creates a LoadBalancer Service for a workload, and waits for its address.
func (w *Workload) Balance(ctx context.Context, options ...fixtures.ServiceOption) *Service {
	ginkgo.GinkgoHelper()
	service := w.Expose(ctx, append(options, fixtures.LoadBalancerAt(w.env.freeAddresses(ctx)...))...)
	service.AwaitAddresses(ctx)
	return service
}

// freeAddresses picks one in each family, at random. Left alone, MetalLB gives the lowest: often one that another
// scenario has only just given up, and that some node still leads to that scenario's pods.
func (e *Env) freeAddresses(ctx context.Context) (picked []netip.Addr) {
	ginkgo.GinkgoHelper()
	services, err := e.api.CoreV1().Services("").List(ctx, metav1.ListOptions{})
	e.Require(err, "list the Services")
	var taken []netip.Addr
	for _, service := range services.Items {
		asked := append(strings.Split(service.Annotations[fixtures.BalancerAddresses], ","), service.Spec.LoadBalancerIP)
		taken = slices.Concat(taken, cluster.Addresses(asked...), kube.Service(&service).BalancerIPs())
	}
	for _, family := range e.Cluster.Families() {
		var free []netip.Addr
		pool := e.Cluster.SpareIn(family).Balanced
		for candidate := pool.Addr(); pool.Contains(candidate); candidate = candidate.Next() {
			if !slices.Contains(taken, candidate) {
				free = append(free, candidate)
			}
		}
		if len(free) == 0 {
			e.stop("every load-balancer address is taken")
		}
		picked = append(picked, free[rand.N(len(free))])
	}
	return picked
}

// AwaitAddresses waits, as set-up, until a LoadBalancer Service has an address in each family, and returns them.
func (s *Service) AwaitAddresses(ctx context.Context) []netip.Addr {
	ginkgo.GinkgoHelper()
	e, name := s.env, s.current.Name
	e.Require(cluster.Await(ctx, "an address", func(ctx context.Context) error {
		service, err := e.api.CoreV1().Services(e.Namespace).Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		if s.current = kube.Service(service); len(s.current.BalancerIPs()) < len(e.Cluster.Families()) {
			return errors.New("it is pending; does the scenario say that it needs a load balancer?")
		}
		return nil
	}), "balance "+name)
	s.Addressed = history.Moment{What: "giving " + name + " its address", Began: s.Created.Began, At: history.Now()}
	return s.current.BalancerIPs()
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
	e := s.env
	var nodePorts []netip.AddrPort
	for _, target := range s.NodePorts(model.HTTP) {
		nodePorts = append(nodePorts, target.AddrPort())
	}
	config, err := fixtures.BalancerConfig(nodePorts)
	e.Require(err, "configure the balancer")
	address, err := e.Cluster.Balancers.Start(ctx, "balancer", config)
	e.balanced = true
	e.Require(err, "start the balancer")
	return Balancer{s, address}
}

// Checking returns where the balancer takes the traffic that it spreads by one check.
func (b Balancer) Checking(check fixtures.NodeCheck) Targets {
	return Targets{{Route: model.ByReverseProxy, Service: b.service.current.Name, Protocol: model.HTTP, Address: b.address, Port: uint16(check)}}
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
	w := &Workload{env: e, spec: fixtures.Workload{Name: "ingress", Replicas: 1}}
	cause := e.begin("deploying the ingress")
	routes := map[string]netip.AddrPort{}
	for _, service := range services {
		routes[service.current.Name] = service.ClusterIP(model.HTTP)[0].AddrPort()
	}
	objects, err := fixtures.IngressManifest(w.spec.Name, e.Cluster.HAProxyImage, routes, e.Cluster.Profile.DualStack())
	e.Require(err, "render the ingress")
	e.Require(manifest.Create(ctx, e.api, objects, decoder.MutateNamespace(e.Namespace)), "create the ingress")
	w.settle(ctx, cause, nil)
	front := w.Balance(ctx)
	return Ingress{front.Addressed, front}
}

// To returns the ingress's path to one Service.
func (i Ingress) To(service *Service) Targets {
	ginkgo.GinkgoHelper()
	targets := i.front.BalancerIP(model.HTTP)
	for i := range targets {
		targets[i].Route, targets[i].Service, targets[i].Path = model.ByReverseProxy, service.current.Name, "/"+service.current.Name
	}
	return targets
}
