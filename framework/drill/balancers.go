package drill

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/netip"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/netdrill/netdrill/fixtures"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/kube"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/profile"
)

// FreeBalancerAddresses picks one in each family, at random. Left alone, MetalLB gives the lowest: often one that another
// scenario has only just given up, and that some node still leads to that scenario's pods.
func (d *Drill) FreeBalancerAddresses(ctx context.Context) ([]netip.Addr, error) {
	services, err := d.API.CoreV1().Services(metav1.NamespaceAll).List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, couldNot("list the Services", err)
	}
	var taken []netip.Addr
	for _, service := range services.Items {
		asked := append(strings.Split(service.Annotations[fixtures.BalancerAddresses], ","), service.Spec.LoadBalancerIP)
		taken = slices.Concat(taken, model.ParseAddresses(asked...), kube.Service(&service).BalancerIPs())
	}

	var picked []netip.Addr
	for _, family := range d.Cluster.Families() {
		var free []netip.Addr
		pool := d.Cluster.SpareIn(family).Balanced
		for candidate := pool.Addr(); pool.Contains(candidate); candidate = candidate.Next() {
			if !slices.Contains(taken, candidate) {
				free = append(free, candidate)
			}
		}
		if len(free) == 0 {
			return nil, errors.New("every load-balancer address is taken")
		}
		picked = append(picked, free[rand.N(len(free))])
	}
	return picked, nil
}

// StartBalancer starts HAProxy outside the cluster, before some node ports, and returns its address. It is removed when
// the drill ends. A cluster has room for one.
func (d *Drill) StartBalancer(ctx context.Context, nodePorts []netip.AddrPort) (netip.Addr, error) {
	const name = "balancer"
	if !d.Cluster.Offers.OutsideHost {
		return netip.Addr{}, fmt.Errorf("this cluster has no hosts beside its nodes, so the scenario must say that it needs %s", profile.ReverseProxy)
	}
	config, err := fixtures.BalancerConfig(nodePorts)
	if err != nil {
		return netip.Addr{}, couldNot("configure the balancer", err)
	}
	d.OnCleanUp(func(ctx context.Context) error { return d.Cluster.Balancers.Remove(ctx, name) })
	address, err := d.Cluster.Balancers.Start(ctx, name, config)
	return address, couldNot("start the balancer", err)
}

// SetProxyBalancer says in a LoadBalancer Service's status that a balancer at some addresses makes connections of its own
// to the Service, as a cloud's controller would.
func (s *Service) SetProxyBalancer(ctx context.Context, addresses []netip.Addr) (history.Moment, error) {
	cause := s.drill.Act("giving " + s.object.Name + " a balancer with the ipMode Proxy")
	service := s.object.DeepCopy()
	service.ResourceVersion = ""
	for _, address := range addresses {
		ingress := corev1.LoadBalancerIngress{IP: address.String(), IPMode: new(corev1.LoadBalancerIPModeProxy)}
		service.Status.LoadBalancer.Ingress = append(service.Status.LoadBalancer.Ingress, ingress)
	}
	updated, err := s.client().UpdateStatus(ctx, service, metav1.UpdateOptions{})
	if err != nil {
		return cause, couldNot("write the status of "+service.Name, err)
	}
	s.object = updated
	cause.At = history.Now()
	return cause, nil
}
