package replay

import (
	"fmt"
	"net/netip"
	"slices"

	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/internal/script"
)

// lookup returns a look-up of one of a Service's names.
func (p *play) lookup(service model.Service, name string, kind model.RecordType) model.Target {
	transport := model.UDP
	if kind == model.SRV { // a few such records fill a datagram
		transport = model.TCP
	}
	return model.Target{Route: model.ByName, Service: service.Key(), Lookup: model.Lookup{Name: name, Type: kind, Server: p.resolver, Transport: transport}}
}

// nameDestinations returns a Service's names in one family, and the traffic that goes by them alone.
func (p *play) nameDestinations(state model.State, name script.Ref, service model.Service, label string, family model.Family) []destination {
	namespace := p.namespaces[name.Namespace]
	whole := p.lookup(service, state.Domain.ServiceName(namespace, name.Name), family.Record())
	destinations := []destination{{place{label, atName}, whole}}
	// These records are alike in both families, so they are asked for once.
	if main := p.cluster.MainFamily(); family == main || !service.Serves(main) {
		if service.Alias != "" && len(model.ParseAddresses(service.Alias)) == 0 {
			destinations = append(destinations, destination{place{label + " CNAME", atRecord}, p.lookup(service, whole.Lookup.Name, model.CNAME)})
		}
		for _, port := range service.Ports {
			if port.Name != "" && service.Alias == "" {
				records := p.lookup(service, state.Domain.PortName(namespace, name.Name, port), model.SRV)
				destinations = append(destinations, destination{place{label + " SRV " + port.Name, atRecord}, records})
			}
		}
	}
	if !service.Headless {
		return destinations
	}
	pods := podsOf(state, service)
	for _, pod := range pods {
		if own := state.PodName(service, pod); own != "" {
			destinations = append(destinations, destination{place{label + " pod " + pod.Hostname, atRecord}, p.lookup(service, own, family.Record())})
		}
	}
	for _, port := range service.Ports {
		if number := listeningPort(port, pods); number != 0 && port.Transport != model.SCTP {
			traffic := whole
			traffic.Protocol = port.Transport
			traffic.Port = number
			destinations = append(destinations, destination{place{fmt.Sprintf("%s %d/%s", label, number, port.Transport), atName}, traffic})
		}
	}
	return destinations
}

// podsOf returns a Service's backends, ready or not.
func podsOf(state model.State, service model.Service) model.Pods {
	pods := state.Pods.Where(service.Selects)
	for _, written := range service.Written {
		pods = append(pods, written.Pod)
	}
	return pods
}

// listeningPort returns the number at which a headless Service's pods are asked, as no proxy translates it; or 0.
func listeningPort(port model.Port, pods model.Pods) uint16 {
	for _, pod := range pods {
		if i := slices.IndexFunc(pod.Sockets, func(s model.Socket) bool { return s.Name == port.TargetName && s.Name != "" }); i >= 0 {
			return pod.Sockets[i].Port
		}
	}
	return port.TargetPort
}

// reverseName is one that has been asked for, and the answer that was expected.
type reverseName struct{ name, answer string }

// askInReverse claims the PTR records of the Services whose own names have proven right, once for each answer. They lie
// outside the cluster's zone, so a denial would be cached, and an address without one is another server's business.
func (p *play) askInReverse(proven []*stream) ([]claim, error) {
	state := p.state()
	var asking []*stream
	for _, s := range proven {
		service := serviceIn(state, s.target)
		if s.place.kind != atName || s.target.Protocol != "" {
			continue
		}
		addresses := service.ClusterIPs()
		for _, pod := range podsOf(state, service).Where(func(pod model.Pod) bool { return !pod.HostNetwork && state.PodName(service, pod) != "" }) {
			addresses = append(addresses, pod.Addresses()...)
		}
		for _, address := range s.target.Family().Only(addresses...) {
			opened, err := p.askForAddress(state, s.route, address)
			if err != nil {
				return nil, err
			}
			asking = append(asking, opened...)
		}
	}
	now := history.Now()
	return p.claim(asking, change{cause: history.Moment{What: "asking", Began: now, At: now}, deadline: p.cluster.Profile.Deadlines().Reverse}, reverseNames), nil
}

func (p *play) askForAddress(state model.State, r route, address netip.Addr) ([]*stream, error) {
	r.target = p.lookup(serviceIn(state, r.target), model.ReverseName(address), model.PTR)
	r.client = r.sender.Client(r.target)
	records := state.Expect(r.client, r.target).Records
	if len(records) == 0 || p.reversed[reverseName{r.target.Lookup.Name, records[0]}] {
		return nil, nil
	}
	p.reversed[reverseName{r.target.Lookup.Name, records[0]}] = true
	r.place = place{fmt.Sprintf("%s PTR %s", r.service, address), atRecord}
	if why := state.Unknown(r.client, r.target); why != "" {
		p.omit(r.place.String(), why)
		return nil, nil
	}
	s, err := p.open(r, fresh)
	s.spent = true
	return []*stream{s}, err
}
