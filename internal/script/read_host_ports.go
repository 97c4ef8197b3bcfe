package script

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/netdrill/netdrill/fixtures/clients"
)

// nodesOwnPorts are those of etcd, the control plane, kubelet, the proxies, the overlays and netdrill's clients.
var nodesOwnPorts = []int32{
	2379, 2380, 2381, 4240, 4244, 6443, clients.Port, 7472, 7946, 8472, 9234, 9878, 9879, 9890, 9891, 9962, 9963, 9964, 10248, 10249, 10250, 10256, 10257, 10259,
}

// keepOffNodePorts keeps a pod from taking a port that its node needs.
func (r *reader) keepOffNodePorts(of Ref, spec *corev1.PodSpec) {
	for _, c := range Containers(spec) {
		for i := range c.Ports {
			port := &c.Ports[i]
			port.HostIP = ""
			if slices.Contains(nodesOwnPorts, port.HostPort) {
				r.note(Unjudged, fmt.Sprintf("the hostPort %d of %s", port.HostPort, of), "it is not opened, as the node needs that port")
				port.HostPort = 0
			} else if port.HostPort != 0 && !spec.HostNetwork {
				r.note(Unjudged, fmt.Sprintf("the hostPort %d of %s", port.HostPort, of), "it is opened, but is no Service's, and is not probed")
			}
		}
	}
}

// leaveHostNetwork gives a pod addresses of its own if it would listen where its node does.
func (r *reader) leaveHostNetwork(l *Workload) {
	i := slices.IndexFunc(l.Ports, func(port Port) bool { return slices.Contains(nodesOwnPorts, port.Port) })
	if l.Template.Spec.HostNetwork && i >= 0 {
		l.Template.Spec.HostNetwork = false
		r.note(Unjudged, "the hostNetwork of "+l.Name.String(), fmt.Sprintf("its backends have addresses of their own, as a node needs port %d", l.Ports[i].Port))
	}
}

// shareHostPorts lets a Pod in its node's network start beside another that listens on one of its ports, as in a hand-over.
// Kubelet would refuse it if it declared them.
func (r *reader) shareHostPorts(l *Workload) {
	spec := &l.Template.Spec
	rival := func(b Backend) bool {
		beside := b.Group != l.Name && b.Node == spec.NodeName && r.world.Workloads[b.Group].Template.Spec.HostNetwork
		return beside && slices.ContainsFunc(l.Ports, func(port Port) bool { return b.Listens(port.Protocol, port.Port) })
	}
	if l.Kind != Pod || !spec.HostNetwork || spec.NodeName == "" || !slices.ContainsFunc(slices.Collect(maps.Values(r.world.Backends)), rival) {
		return
	}
	r.note(Replaced, "the ports that "+l.Name.String()+" declares", "it listens on them without declaring them, as another pod on its node has one")
	for _, c := range Containers(spec) {
		c.Ports = nil
	}
	for i := range l.Ports {
		l.Ports[i].Name = ""
	}
}
