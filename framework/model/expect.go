package model

import (
	"fmt"
	"net/netip"
	"slices"
	"time"
)

// Expectation is what a client must see at a target.
type Expectation struct {
	// Backends are all that may answer. If there are any, one must.
	Backends []Backend
	// Absence says how requests must fail when there are none.
	Absence Absence
	// Forbidden means that there are none because the Service, or a NetworkPolicy, does not admit this client.
	Forbidden bool
	// Sticky means that the client must stay with one backend. Otherwise each must get a share.
	Sticky bool
	// StickyFor is how long the client may be idle before that lapses.
	StickyFor time.Duration
	// Status is the answer to a health check.
	Status int
	// MayWantCredentials means that 401 and 403 are as good as Status.
	MayWantCredentials bool
	// Responders is how many servers the requests are spread over, where their answers do not show that.
	Responders int
	// Records is the exact, sorted answer to the target's look-up, if it has one.
	Records []string
	// Uneven means that no backend is owed a share.
	Uneven bool
	// PartlyClosed means that a request may also go to a backend that does not listen, and be refused.
	PartlyClosed bool
	// Tolerated may answer as well, but need not.
	Tolerated []Backend
	// Why gives the reason for which a Service has no backend for this client.
	Why string
}

// Serves reports whether some backend must answer.
func (e Expectation) Serves() bool { return len(e.Backends) > 0 }

// Backend is a pod that may answer, and how the request must reach it.
type Backend struct {
	Pod  Pod
	Port uint16
	// Sources are the addresses that it may see the request come from.
	Sources []netip.Addr
	// AnySource is set instead where Kubernetes says nothing of the source.
	AnySource bool
}

// Absence is how a request fails when nothing may answer it.
type Absence string

// The ways of failing, strictest first.
const (
	// Rejected is for a Service without endpoints: the client must be told, and not left to time out.
	Rejected Absence = "rejected"
	// Dropped is for a Local policy on a node without endpoints: no answer, and the request must go no further.
	Dropped Absence = "dropped"
	// Closed is for backends that do not listen on the target port: no answer, and the request must go no further.
	Closed Absence = "closed"
	// Unrouted is for an address that nothing serves: any failure will do.
	Unrouted Absence = "unrouted"
	// Stranded is for a client that is redirected to where it cannot go.
	Stranded Absence = "stranded"
)

// Expect returns what a client must see when it sends requests to a target.
func (s State) Expect(client Client, target Target) Expectation {
	if target.Route == ByName {
		return s.named(client, target)
	}
	s = s.in(target.Family())
	switch target.Route {
	case ByPodIP:
		return s.policed(client, target, s.direct(client, s.Pods.Where(func(pod Pod) bool { return pod.Address == target.Address }), target.Port))
	case ByHostPort:
		return s.atHostPort(target)
	case ByHealthCheck:
		return s.checked(target)
	case ByReverseProxy:
		return s.relayed(target)
	default:
		if target.Leader != "" {
			return s.redirected(client, target)
		}
		return s.policed(client, target, s.proxied(client, target))
	}
}

// direct is for requests that no proxy touches: pods see each other's own addresses, ready or not.
func (s State) direct(client Client, pods Pods, port uint16) Expectation {
	expected := Expectation{Absence: Unrouted}
	for _, pod := range pods {
		expected.Backends = append(expected.Backends, Backend{Pod: pod, Port: port, Sources: s.ownAddresses(client), AnySource: pod.HostNetwork || s.MayMasquerade})
	}
	return expected
}

// atHostPort is for a port that a pod has on its node's address. Without that pod, the node has the port closed.
func (s State) atHostPort(target Target) Expectation {
	expected := Expectation{Absence: Rejected}
	for _, pod := range s.Pods.On(target.Node) {
		for _, socket := range pod.Sockets {
			if socket.HostPort == target.Port && socket.Transport == target.Protocol.Transport() {
				expected.Backends = append(expected.Backends, Backend{Pod: pod, Port: socket.Port, AnySource: true})
			}
		}
	}
	return expected
}

func (s State) proxied(client Client, target Target) Expectation {
	service, _ := s.Service(target.Service)
	port, exposed := service.portAt(target)
	ingress := target.Ingress(client)
	if !exposed || service.Delegated || ingress == "" && target.Address != service.BalancerIP {
		return Expectation{Absence: Unrouted}
	}

	local := service.InternalLocal
	if target.Route != ByClusterIP {
		// Clients inside the cluster get Cluster semantics at an external address, whatever its policy.
		local = service.ExternalLocal && (client.Vantage == Outside || client.Node != ingress)
	}
	all := service.endpoints(s.Pods, port)
	usable := serviceable(all)
	expected := Expectation{Absence: Rejected, Sticky: service.ClientAffinity, StickyFor: service.AffinityTimeout, Uneven: service.Uneven}
	switch {
	case !service.admits(client, target):
		return Expectation{Absence: Dropped, Forbidden: true, Why: "the client is not in loadBalancerSourceRanges"}
	case ingress == "":
		// The balancer picks a node that has a backend, and announces none if there is no such node.
		expected.Absence = Unrouted
		expected.Uneven = expected.Uneven || local // and that node then keeps to its own
	case local:
		usable = serviceable(onNode(all, ingress))
		expected.Absence = Dropped
	case s.FollowsPreferences && service.Prefers != "" && !target.Relayed(client): // either of two nodes may route that
		usable = s.preferred(service.Prefers, usable, ingress)
		expected.Uneven = false
	}
	for _, endpoint := range listening(usable, port) {
		// A pod that reaches itself would drop a packet from its own address, so something must stand in for it.
		hairpin := endpoint.pod.Address == client.Address
		// A CNI may masquerade what leaves the pod network.
		leaves := endpoint.pod.HostNetwork && (!local || client.Vantage != Outside)
		backend := Backend{Pod: endpoint.pod, Port: endpoint.port, AnySource: hairpin || leaves || s.hidesSource(target)}
		if !backend.AnySource {
			backend.Sources = s.sources(client, target, endpoint.pod, local)
		}
		expected.Backends = append(expected.Backends, backend)
	}
	expected.Tolerated = s.sharingSockets(expected.Backends, port.Transport)
	switch {
	case len(usable) == 0:
		expected.Why = service.whyNone(s.Pods, port)
	case len(expected.Backends) == 0:
		expected.Absence = Closed
		expected.Why = fmt.Sprintf("%s does not listen on %d/%s", usable[0].pod.Name, usable[0].port, port.Transport)
	case len(expected.Backends) < len(usable):
		expected.PartlyClosed = true
		expected.Responders = len(usable)
	}
	return expected
}

// sharingSockets returns the other pods that listen where some backends do. Pods in one node's network can, and no
// proxy tells them apart.
func (s State) sharingSockets(backends []Backend, transport Protocol) (others []Backend) {
	for _, backend := range where(backends, func(b Backend) bool { return b.Pod.HostNetwork }) {
		for _, pod := range s.Pods.Without(backend.Pod) {
			if pod.Address == backend.Pod.Address && len(pod.Sockets) > 0 && pod.listens(transport, backend.Port) {
				other := backend
				other.Pod = pod
				others = append(others, other)
			}
		}
	}
	return others
}

// ExpectFlow is Expect for a flow that is older than the state. Policies and affinity say where new traffic goes, so it
// may also stay with any endpoint that still serves, and keep the source that it had.
func (s State) ExpectFlow(client Client, target Target) Expectation {
	expected := s.Expect(client, target)
	expected.Uneven = expected.Uneven || expected.Sticky
	expected.Sticky = false
	expected.Forbidden = false
	for i := range expected.Backends {
		expected.Backends[i].AnySource = true
	}
	for i := range expected.Tolerated {
		expected.Tolerated[i].AnySource = true
	}
	s = s.in(target.Family())
	service, _ := s.Service(target.Service)
	if port, exposed := service.portAt(target); exposed && !service.Delegated {
		for _, endpoint := range alive(service.endpoints(s.Pods, port)) {
			expected.Tolerated = append(expected.Tolerated, Backend{Pod: endpoint.pod, Port: endpoint.port, AnySource: true})
			expected.PartlyClosed = expected.PartlyClosed || expected.Serves() && !endpoint.pod.listens(port.Transport, endpoint.port)
		}
	}
	return expected
}

// Detoured returns the backends that may answer at an external address while the node that a request enters by has no rule for
// it. That node routes the request on, like any other, to a node that may have one. Any node on the way may masquerade it.
func (s State) Detoured(client Client, target Target) (backends []Backend) {
	if target.Route != ByExternalIP {
		return nil
	}
	sources := append(s.addressesOf(""), client.Address)
	for _, node := range s.Nodes {
		target.Node = node.Name
		for _, backend := range s.Expect(client, target).Backends {
			backend.Sources = sources
			backends = append(backends, backend)
		}
	}
	return backends
}

func (s Service) admits(client Client, target Target) bool {
	return !s.restricts(target) || slices.ContainsFunc(s.SourceRanges, func(allowed netip.Prefix) bool { return allowed.Contains(client.Address) })
}

func (s Service) restricts(target Target) bool {
	return len(s.SourceRanges) > 0 && target.Route == ByExternalIP && target.Address == s.BalancerIP
}

// Exposes reports whether the Service has a target's address and port.
func (s Service) Exposes(target Target) bool {
	if target.Family() == IPv6 {
		s.ClusterIP = s.ClusterIPv6
		s.BalancerIP = s.BalancerIPv6
	}
	_, exposed := s.portAt(target)
	return exposed && s.Serves(target.Family())
}

// portAt returns the port that the Service exposes at a target's address, if it does.
func (s Service) portAt(target Target) (Port, bool) {
	return find(s.Ports, func(port Port) bool {
		if port.Transport != target.Protocol.Transport() {
			return false
		}
		switch target.Route {
		case ByNodePort:
			return port.NodePort == target.Port
		case ByExternalIP:
			return port.Port == target.Port && (s.BalancerIP == target.Address || slices.Contains(s.ExternalIPs, target.Address))
		default:
			return port.Port == target.Port && s.ClusterIP == target.Address
		}
	})
}

func (s Service) publishes(pod Pod) bool { return s.PublishNotReady || pod.Ready && !pod.Terminating }

// hidesSource reports whether a proxied request may seem to come from an address that the state lacks.
func (s State) hidesSource(target Target) bool {
	return s.MayMasquerade || target.Route != ByClusterIP && slices.ContainsFunc(s.Nodes, func(node Node) bool { return node.MoreAddresses })
}

// sources returns the addresses from which a backend may see a proxied request come.
func (s State) sources(client Client, target Target, backend Pod, local bool) []netip.Addr {
	own := s.sendsFrom(client, target)
	ingress := s.addressesOf(target.Ingress(client))
	switch {
	case target.Route == ByClusterIP:
		return own
	case client.Vantage != Outside:
		// The client's own node may masquerade it on the way to another node's port.
		return slices.Concat(own, s.addressesOf(client.Node), ingress)
	case local:
		return own
	case backend.Node == target.Ingress(client) || target.Ingress(client) == "":
		// The reply passes the ingress node either way, so it need not masquerade.
		return slices.Concat(own, ingress)
	default:
		return ingress
	}
}

func (s State) ownAddresses(client Client) []netip.Addr {
	if client.Vantage == OnNode {
		return s.addressesOf(client.Node)
	}
	return []netip.Addr{client.Address}
}

// sendsFrom returns the addresses from which a client may send to a target. A proxy may give each node the Service's
// address, as IPVS does, and a host sends to an address of its own from that address.
func (s State) sendsFrom(client Client, target Target) []netip.Addr {
	if client.Vantage == OnNode && (target.Route == ByClusterIP || target.Route == ByExternalIP) {
		return append(s.ownAddresses(client), target.Address)
	}
	return s.ownAddresses(client)
}

// ReadyEndpoints returns those of the pods that the Service's EndpointSlices must list as ready.
func (s Service) ReadyEndpoints(pods Pods) Pods {
	return pods.Where(func(pod Pod) bool { return s.Selects(pod) && pod.MainAddress().IsValid() && s.publishes(pod) })
}

// readyAnywhere returns the ready endpoints, whichever ports they have, each as a pod on the node that its slice names.
func (s Service) readyAnywhere(pods Pods) Pods {
	ready := s.ReadyEndpoints(pods)
	for _, written := range s.Written {
		if written.Ready && !ready.Has(written.Pod.UID) {
			written.Pod.Node = written.Node
			ready = append(ready, written.Pod)
		}
	}
	return ready
}
