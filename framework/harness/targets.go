package harness

import (
	"context"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/onsi/ginkgo/v2"

	"github.com/netdrill/netdrill/fixtures"
	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/model"
)

// Targets are places to send requests to. In a dual-stack cluster, whatever returns some has each in both families.
type Targets []model.Target

// At keeps the node ports of some nodes.
func (t Targets) At(nodes ...string) Targets {
	return slices.DeleteFunc(slices.Clone(t), func(target model.Target) bool { return !slices.Contains(nodes, target.Node) })
}

// NotAt leaves out the node ports of some nodes.
func (t Targets) NotAt(nodes ...string) Targets {
	return slices.DeleteFunc(slices.Clone(t), func(target model.Target) bool { return slices.Contains(nodes, target.Node) })
}

// In keeps the targets of some IP families.
func (t Targets) In(families ...model.Family) Targets {
	return slices.DeleteFunc(slices.Clone(t), func(target model.Target) bool { return !slices.Contains(families, target.Family()) })
}

// ClusterIP returns the Service's cluster IP, at its port for each protocol.
func (s *Service) ClusterIP(protocols ...model.Protocol) Targets {
	ginkgo.GinkgoHelper()
	return s.at(model.ByClusterIP, s.service.Current().ClusterIPs(), protocols)
}

// ClusterIPs returns the Service's cluster IP in each family.
func (s *Service) ClusterIPs() []netip.Addr { return s.service.Current().ClusterIPs() }

// NodePorts returns the Service's node port for each protocol, on every node.
func (s *Service) NodePorts(protocols ...model.Protocol) Targets {
	ginkgo.GinkgoHelper()
	targets := s.at(model.ByNodePort, s.env.NodeAddresses(), protocols)
	for i, target := range targets {
		targets[i].Port = s.port(target.Protocol).NodePort
	}
	return targets
}

// BalancerIP returns the Service's load-balancer address, at its port for each protocol.
func (s *Service) BalancerIP(protocols ...model.Protocol) Targets {
	ginkgo.GinkgoHelper()
	return s.ExternalIPs(s.service.Current().BalancerIPs(), protocols...)
}

// ExternalIPs returns any addresses at the Service's port for each protocol. The model knows if the Service has them.
func (s *Service) ExternalIPs(addresses []netip.Addr, protocols ...model.Protocol) Targets {
	ginkgo.GinkgoHelper()
	return s.at(model.ByExternalIP, addresses, protocols)
}

func (s *Service) at(route model.Route, addresses []netip.Addr, protocols []model.Protocol) Targets {
	ginkgo.GinkgoHelper()
	if len(addresses) == 0 {
		s.env.stopOn(fmt.Errorf("the Service %s has no %s", s.name(), route))
	}
	var targets Targets
	for _, address := range addresses {
		for _, protocol := range protocols {
			targets = append(targets, model.Target{
				Route: route, Service: s.name(), Protocol: protocol, Node: s.env.Cluster.NodeAt(address), Address: address, Port: s.port(protocol).Port,
			})
		}
	}
	return targets
}

// NodeAddresses returns the main addresses of some nodes, or else of all.
func (e *Env) NodeAddresses(nodes ...string) (addresses []netip.Addr) {
	for _, node := range e.Cluster.Nodes {
		for _, family := range e.Cluster.Families() {
			if len(nodes) == 0 || slices.Contains(nodes, node.Name) {
				addresses = append(addresses, node.AddressIn(family))
			}
		}
	}
	return addresses
}

// HealthChecks returns the Service's health-check node port on every node.
func (s *Service) HealthChecks() Targets {
	return s.env.healthChecks(s.name(), s.service.Current().HealthCheckPort)
}

// ProxyHealth returns the /healthz of every node's proxy.
func (e *Env) ProxyHealth() Targets { return e.healthChecks("", cluster.ProxyHealthPort) }

func (e *Env) healthChecks(service string, port uint16) Targets {
	var targets Targets
	for _, address := range e.NodeAddresses() {
		targets = append(targets, model.Target{
			Route: model.ByHealthCheck, Service: service, Protocol: model.HTTP, Node: e.Cluster.NodeAt(address), Address: address, Port: port, Path: "/healthz",
		})
	}
	return targets
}

// APIService returns the API server's own Service, kubernetes.default.
func (e *Env) APIService(ctx context.Context) Targets {
	ginkgo.GinkgoHelper()
	service, err := e.Cluster.APIService(ctx)
	e.Require(err, "find kubernetes.default")
	return Targets{{Route: model.ByHealthCheck, Protocol: model.HTTPS, Address: service.Addr(), Port: service.Port(), Path: "/version"}}
}

// PodIPs returns each pod's own address, which no proxy touches.
func PodIPs(pods model.Pods, protocol model.Protocol) Targets {
	var targets Targets
	for _, pod := range pods {
		for _, address := range pod.Addresses() {
			targets = append(targets, model.Target{Route: model.ByPodIP, Protocol: protocol, Address: address, Port: socketOf(pod, protocol).Port})
		}
	}
	return targets
}

// HostPorts returns the ports that some pods have on their nodes, for each protocol.
func (e *Env) HostPorts(pods model.Pods, protocols ...model.Protocol) (targets Targets) {
	for _, pod := range pods {
		for _, address := range e.NodeAddresses(pod.Node) {
			for _, protocol := range protocols {
				port := socketOf(pod, protocol).HostPort
				targets = append(targets, model.Target{Route: model.ByHostPort, Protocol: protocol, Node: pod.Node, Address: address, Port: port})
			}
		}
	}
	return targets
}

var usualPorts = map[string]uint16{"http": fixtures.HTTPPort, "tcp": fixtures.TCPPort, "udp": fixtures.UDPPort, "sctp": fixtures.SCTPPort}

func socketOf(pod model.Pod, protocol model.Protocol) model.Socket {
	name := portName(protocol)
	if i := slices.IndexFunc(pod.Sockets, func(socket model.Socket) bool { return socket.Name == name }); i >= 0 {
		return pod.Sockets[i]
	}
	return model.Socket{Port: usualPorts[name]}
}

func portName(protocol model.Protocol) string {
	if protocol == model.WebSocket {
		protocol = model.HTTP
	}
	return strings.ToLower(string(protocol))
}

// port returns the port that is named after a protocol.
func (s *Service) port(protocol model.Protocol) model.Port {
	ginkgo.GinkgoHelper()
	name := portName(protocol)
	i := slices.IndexFunc(s.service.Current().Ports, func(port model.Port) bool { return port.Name == name })
	if i < 0 {
		s.env.stopOn(fmt.Errorf("the Service %s has no port named %q", s.name(), name))
	}
	return s.service.Current().Ports[i]
}
