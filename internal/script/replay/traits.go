package replay

import (
	"net/netip"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/netdrill/netdrill/framework/kube"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/internal/script"
)

const (
	fromInside = "from inside"
	// atExternalAddress is at the balancer's, or at an external IP.
	atExternalAddress   = "at an external address"
	otherFamilysRanges  = "source ranges of the other family only"
	stillListed         = "lost backend is still listed"
	servesElsewhere     = "lost backend serves elsewhere"
	outlivedAddress     = "flow has outlived its address"
	sharedAddress       = "shares an address and port"
	lostAddress         = "has lost an address or port"
	alsoBehindClusterIP = "pod is also behind a cluster IP"
	// onItsPath follows a fault's name.
	onItsPath = " on its path"
)

// Traits returns every trait that traffic can have.
func Traits() []string {
	traits := []string{from(model.InPod), from(model.OnNode), fromInside, from(model.Outside), string(model.TCP), string(model.UDP)}
	for _, kind := range []addressKind{atClusterIP, atNodePort, atBalancer, atProxy, atExternalIP} {
		traits = append(traits, kind.trait())
	}
	return slices.Concat(traits, []string{atExternalAddress, otherFamilysRanges, stillListed, servesElsewhere, outlivedAddress, sharedAddress, lostAddress, alsoBehindClusterIP}, script.AllTraits())
}

func (k addressKind) trait() string { return "at the " + string(k) }

func from(vantage model.Vantage) string {
	return map[model.Vantage]string{model.InPod: "from a pod", model.OnNode: "from a node", model.Outside: "from outside"}[vantage]
}

// traits returns those of a stream's Service, and its own.
func (p *play) traits(s *stream) []string {
	traits := append(p.serviceTraits(s.service), from(s.client.Vantage))
	if s.client.Vantage != model.Outside {
		traits = append(traits, fromInside)
	}
	if s.target.Lookup.Type == model.PTR && p.isBehindClusterIP(s.target.Lookup.Name) {
		traits = append(traits, alsoBehindClusterIP)
	}
	if s.target.Route == model.ByName || s.target.Route == model.ByHealthCheck {
		return traits
	}
	if s.target.Route == model.ByExternalIP {
		traits = append(traits, atExternalAddress)
	}
	if service := p.services[s.service]; s.place.kind == atBalancer && service != nil {
		if leaveOut(kube.Service(service).SourceRanges, s.target.Family()) {
			traits = append(traits, otherFamilysRanges)
		}
		if slices.Contains(service.Spec.ExternalIPs, s.target.Address.String()) {
			traits = append(traits, atExternalIP.trait())
		}
	}
	if s.outlived {
		traits = append(traits, outlivedAddress)
	}
	return append(append(traits, s.lost...), string(s.target.Protocol), s.place.kind.trait())
}

// isBehindClusterIP reports whether a reverse name is that of a backend of some Service that is not headless.
func (p *play) isBehindClusterIP(reverseName string) bool {
	state := p.state()
	for _, service := range state.Services {
		for _, pod := range podsOf(state, service) {
			isAsked := func(address netip.Addr) bool {
				return service.Serves(model.FamilyOf(address)) && model.ReverseName(address) == reverseName
			}
			if !service.Headless && slices.ContainsFunc(pod.Addresses(), isAsked) {
				return true
			}
		}
	}
	return false
}

// faultTraits returns those that a path has from the faults that a step injects or heals.
func faultTraits(step script.Step, of path) (traits []string) {
	for _, f := range step.Faults() {
		traits = append(traits, f.Name)
		if of.through(f.Node) {
			traits = append(traits, f.Name+onItsPath)
		}
	}
	return traits
}

// leaveOut reports whether there are ranges, and none of them in a family.
func leaveOut(ranges []netip.Prefix, family model.Family) bool {
	return len(ranges) > 0 && !slices.ContainsFunc(ranges, func(r netip.Prefix) bool { return model.FamilyOf(r.Addr()) == family })
}

// followBackends brings what a held flow knows of its backends up to a new state. On the way it may have met
// others, or lost its address.
func (p *play) followBackends(s *stream, state model.State, interim ...model.State) {
	if !s.isFlow() {
		return
	}
	before := s.alive
	for _, passed := range interim {
		expected := passed.ExpectFlow(s.client, s.target)
		before = append(before, expected.Tolerated...)
		s.outlived = s.outlived || !s.gone && expected.Absence == model.Unrouted
	}
	s.alive = state.ExpectFlow(s.client, s.target).Tolerated
	s.lost = nil
	for _, was := range before {
		if !slices.ContainsFunc(s.alive, func(is model.Backend) bool { return is.Pod.UID == was.Pod.UID && is.Port == was.Port }) {
			s.lost = append(s.lost, p.lossTraits(state, was)...)
		}
	}
}

// lossTraits says what has become of a backend that a flow may no longer stay with.
func (p *play) lossTraits(state model.State, lost model.Backend) (traits []string) {
	var written model.Service // of all slices, as one may have outlived its Service, its selector or the pod
	for _, slice := range p.slices {
		kube.AddSlice(&written, slice, model.Pods{lost.Pod})
	}
	for _, endpoints := range p.endpoints {
		for _, slice := range kube.Mirror(endpoints, p.cluster.MainFamily()) {
			kube.AddSlice(&written, slice, model.Pods{lost.Pod})
		}
	}
	for _, slice := range p.abandoned {
		kube.AddSlice(&written, &slice, model.Pods{lost.Pod})
	}
	for _, service := range append(slices.Clip(state.Services), written) {
		if listed, serving := service.Lists(state.Pods, lost, model.UDP); serving {
			return []string{stillListed, servesElsewhere}
		} else if listed {
			traits = []string{stillListed}
		}
	}
	return traits
}

// serviceTraits adds to those of a Service as it is written the ones that depend on the addresses that it was given.
func (p *play) serviceTraits(name script.Ref) []string {
	traits := p.world.Traits(name)
	if p.reduced[name] {
		traits = append(traits, lostAddress)
	}
	own := externalSockets(p.services[name])
	for other, service := range p.services {
		if other != name && slices.ContainsFunc(externalSockets(service), func(s socket) bool { return slices.Contains(own, s) }) {
			return append(traits, sharedAddress)
		}
	}
	return traits
}

// loses reports whether a Service's new form lacks an external address or port that its old one had.
func loses(was, is *corev1.Service) bool {
	kept := externalSockets(is)
	return slices.ContainsFunc(externalSockets(was), func(s socket) bool { return !slices.Contains(kept, s) })
}

// socket is where a Service takes traffic. That of a node port has no address.
type socket struct {
	address   netip.Addr
	port      uint16
	transport model.Protocol
}

func externalSockets(object *corev1.Service) (sockets []socket) {
	if object == nil {
		return nil
	}
	service := kube.Service(object)
	for _, port := range service.Ports {
		if port.NodePort != 0 {
			sockets = append(sockets, socket{port: port.NodePort, transport: port.Transport})
		}
		for _, address := range slices.Concat(service.BalancerIPs(), model.ParseAddresses(object.Spec.ExternalIPs...)) {
			sockets = append(sockets, socket{address, port.Port, port.Transport})
		}
	}
	return sockets
}
