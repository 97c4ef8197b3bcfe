package replay

import (
	"cmp"
	"context"
	"fmt"
	"net/netip"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/probe"
	"github.com/netdrill/netdrill/internal/script"
)

// path is a client, and where it sends.
type path struct {
	client model.Client
	target model.Target
}

// through reports whether a node's proxy has a part in the path: as the client's own, or the one that it sends to.
func (p path) through(node string) bool {
	return node != "" && (p.client.Node == node || p.target.Ingress(p.client) == node)
}

// route is a path that a Service of the script has.
type route struct {
	path

	sender  probe.Sender
	service script.Ref
	place   place
	// gone means that the Service no longer has the address.
	gone bool
}

// brokenNodes returns the nodes whose clients cannot be counted on.
func (p *play) brokenNodes() []string {
	return slices.DeleteFunc(p.cluster.NodeNames(), func(node string) bool { return !p.broken(node) })
}

// findSenders is needed again after a node's loss or return, as its pods then have other addresses.
func (p *play) findSenders(ctx context.Context) error {
	for _, from := range []probe.From{probe.FromInside().Except(p.brokenNodes()...), probe.FromOutside(), probe.FromOutsideSteered()} {
		senders, err := p.drill.Prober.Senders(ctx, from)
		if err != nil {
			return err
		}
		p.senders = append(p.senders, slices.DeleteFunc(senders, func(s probe.Sender) bool { return !p.watches(path{client: s.Client(model.Target{})}) })...)
	}
	if err := p.findControlBackends(ctx); err != nil {
		return err
	}
	return p.drill.Prober.Connect(ctx, p.senders)
}

// routes returns every way in which the clients can come to the Services.
func (p *play) routes(state model.State, senders []probe.Sender) (routes []route) {
	for i, name := range append([]script.Ref{controlName}, script.Sorted(p.services)...) { // as the state has them
		if service := state.Services[i]; service.Uneven && service.Prefers == "" {
			p.omit("how "+name.String()+" shares its traffic", cmp.Or(p.whyNotPreferred(name), mayPrefer))
		}
		for _, to := range p.destinations(state, name, state.Services[i]) {
			for _, sender := range slices.Backward(senders) {
				on := path{sender.Client(to.target), to.target}
				if !reaches(on.client, on.target) || !p.watches(on) || on.client.Pod != "" && name == controlName {
					continue
				}
				routes = append(routes, route{path: on, sender: sender, service: name, place: to.place})
				if to.place.kind == atRecord { // the Service's own name shows that every node reaches the server
					break
				}
			}
		}
	}
	return routes
}

func reaches(client model.Client, target model.Target) bool {
	if client.Pod != "" { // a backend, which is a client only for the sake of policies
		return target.Route == model.ByClusterIP
	}
	switch outside, steered := client.Vantage == model.Outside, client.Gateway != ""; target.Route {
	case model.ByName:
		return client.Vantage == model.InPod
	case model.ByClusterIP:
		return !outside
	case model.ByHealthCheck:
		return outside && !steered
	default:
		return !outside || steered == (target.Node == "")
	}
}

// addressKind is a kind of address that a Service may have.
type addressKind string

const (
	atClusterIP   addressKind = "cluster IP"
	atNodePort    addressKind = "node port"
	atBalancer    addressKind = "balancer's address"
	atExternalIP  addressKind = "external IP"
	atHealthCheck addressKind = "health check"
	atName        addressKind = "name"
	atRecord      addressKind = "record"
	atProxy       addressKind = "proxying balancer's address"
)

// place is a target as the script would call it: "web 80/TCP at its node port".
type place struct {
	label string
	kind  addressKind
}

func (p place) String() string {
	if p.kind == atName || p.kind == atRecord {
		return p.label + " by name"
	}
	return p.label + " at its " + string(p.kind)
}

// destination is one target of a Service.
type destination struct {
	place  place
	target model.Target
}

func (p *play) destinations(state model.State, name script.Ref, service model.Service) (destinations []destination) {
	main := p.cluster.MainFamily()
	families := []corev1.IPFamily{corev1.IPFamily(main)}
	if object := p.services[name]; object != nil && len(object.Spec.IPFamilies) > 0 {
		families = object.Spec.IPFamilies
	}
	for _, served := range families {
		family := model.Family(served)
		label := name.String()
		if family != main {
			label += " in " + string(family)
		}
		for _, port := range service.Ports {
			destinations = append(destinations, p.portDestinations(fmt.Sprintf("%s %d/%s", label, port.Port, port.Transport), service, port, family, p.proxyAddresses(name))...)
		}
		for _, node := range p.cluster.Nodes {
			if service.HealthCheckPort != 0 {
				destinations = append(destinations, destination{place{label, atHealthCheck}, model.Target{
					Route: model.ByHealthCheck, Service: service.Key(), Protocol: model.HTTP,
					Node: node.Name, Address: node.AddressIn(family), Port: service.HealthCheckPort, Path: "/healthz",
				}})
			}
		}
		if name != controlName {
			destinations = append(destinations, p.nameDestinations(state, name, service, label, family)...)
		}
	}
	return destinations
}

func (p *play) proxyAddresses(name script.Ref) []netip.Addr {
	if service := p.services[name]; service != nil {
		return script.ProxyAddresses(service)
	}
	return nil
}

func (p *play) portDestinations(label string, service model.Service, port model.Port, family model.Family, proxies []netip.Addr) (destinations []destination) {
	if port.Transport != model.TCP && port.Transport != model.UDP {
		p.omit(label, "the clients do not speak "+string(port.Transport))
		return nil
	}
	add := func(kind addressKind, route model.Route, number uint16, addresses ...netip.Addr) {
		for _, address := range family.Only(addresses...) {
			target := model.Target{Route: route, Service: service.Key(), Protocol: port.Transport, Node: p.cluster.NodeAt(address), Address: address, Port: number}
			if !slices.ContainsFunc(destinations, func(other destination) bool { return other.target == target }) {
				destinations = append(destinations, destination{place{label, kind}, target})
			}
		}
	}
	add(atClusterIP, model.ByClusterIP, port.Port, service.ClusterIPs()...)
	for _, node := range p.cluster.Nodes {
		if port.NodePort != 0 {
			add(atNodePort, model.ByNodePort, port.NodePort, node.AddressIn(family))
		}
	}
	add(atBalancer, model.ByExternalIP, port.Port, service.BalancerIPs()...)
	add(atProxy, model.ByExternalIP, port.Port, proxies...) // which no node may answer
	if p.externalIPsOff && len(service.ExternalIPs) > 0 {
		p.omit(place{label, atExternalIP}.String(), "kube-proxy has been told to ignore externalIPs")
	} else {
		add(atExternalIP, model.ByExternalIP, port.Port, service.ExternalIPs...)
	}
	return destinations
}
