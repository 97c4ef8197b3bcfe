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

// Targets are places to send requests to.
type Targets []model.Target

// At keeps the node ports of some nodes.
func (t Targets) At(nodes ...string) Targets {
	return slices.DeleteFunc(slices.Clone(t), func(target model.Target) bool { return !slices.Contains(nodes, target.Node) })
}

// NotAt leaves out the node ports of some nodes.
func (t Targets) NotAt(nodes ...string) Targets {
	return slices.DeleteFunc(slices.Clone(t), func(target model.Target) bool { return slices.Contains(nodes, target.Node) })
}

// ClusterIP returns the Service's cluster IP, at its port for each protocol.
func (s *Service) ClusterIP(protocols ...model.Protocol) Targets {
	ginkgo.GinkgoHelper()
	var targets Targets
	for _, protocol := range protocols {
		targets = append(targets, model.Target{
			Route: model.ByClusterIP, Service: s.current.Name, Protocol: protocol, Address: s.current.ClusterIP, Port: s.port(protocol).Port,
		})
	}
	return targets
}

// NodePorts returns the Service's node port for each protocol, on every node.
func (s *Service) NodePorts(protocols ...model.Protocol) Targets {
	ginkgo.GinkgoHelper()
	var targets Targets
	for _, node := range s.env.Cluster.Nodes {
		for _, protocol := range protocols {
			targets = append(targets, model.Target{
				Route: model.ByNodePort, Service: s.current.Name, Protocol: protocol,
				Node: node.Name, Address: node.Address, Port: s.port(protocol).NodePort,
			})
		}
	}
	return targets
}

// BalancerIP returns the Service's load-balancer address, at its port for each protocol.
func (s *Service) BalancerIP(protocols ...model.Protocol) Targets {
	ginkgo.GinkgoHelper()
	return s.ExternalIP(s.current.BalancerIP, protocols...)
}

// ExternalIP returns any address at the Service's port for each protocol. The model knows if the Service has it.
func (s *Service) ExternalIP(address netip.Addr, protocols ...model.Protocol) Targets {
	ginkgo.GinkgoHelper()
	targets := s.ClusterIP(protocols...)
	for i := range targets {
		targets[i].Route, targets[i].Address = model.ByExternalIP, address
		for _, node := range s.env.Cluster.Nodes {
			if node.Address == address {
				targets[i].Node = node.Name
			}
		}
	}
	return targets
}

// HealthChecks returns the Service's health-check node port on every node.
func (s *Service) HealthChecks() Targets {
	return s.env.healthChecks(s.current.Name, s.current.HealthCheckPort)
}

// ProxyHealth returns the /healthz of every node's proxy.
func (e *Env) ProxyHealth() Targets { return e.healthChecks("", cluster.ProxyHealthPort) }

func (e *Env) healthChecks(service string, port uint16) Targets {
	var targets Targets
	for _, node := range e.Cluster.Nodes {
		targets = append(targets, model.Target{
			Route: model.ByHealthCheck, Service: service, Protocol: model.HTTP, Node: node.Name, Address: node.Address, Port: port, Path: "/healthz",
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
	port := map[model.Protocol]uint16{
		model.HTTP: fixtures.HTTPPort, model.WebSocket: fixtures.HTTPPort, model.TCP: fixtures.TCPPort, model.UDP: fixtures.UDPPort,
	}[protocol]
	targets := make(Targets, len(pods))
	for i, pod := range pods {
		targets[i] = model.Target{Route: model.ByPodIP, Protocol: protocol, Address: pod.Address, Port: port}
	}
	return targets
}

// port returns the port that is named after a protocol.
func (s *Service) port(protocol model.Protocol) model.Port {
	ginkgo.GinkgoHelper()
	if protocol == model.WebSocket {
		protocol = model.HTTP
	}
	name := strings.ToLower(string(protocol))
	i := slices.IndexFunc(s.current.Ports, func(port model.Port) bool { return port.Name == name })
	if i < 0 {
		s.env.stop(fmt.Sprintf("the Service %s has no port named %q", s.current.Name, name))
	}
	return s.current.Ports[i]
}
