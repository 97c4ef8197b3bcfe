package replay

import (
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/netdrill/netdrill/fixtures"
	"github.com/netdrill/netdrill/fixtures/clients"
	"github.com/netdrill/netdrill/internal/script"
)

// This file makes a backend of a pod.

const (
	// readinessGate is what a script sets a backend's readiness with. Unlike a probe, it costs nothing, and acts at once.
	readinessGate = "netdrill.test/ready"
	// linger is how long a terminating backend serves on, if it is not removed.
	linger = time.Hour
	// lastOrdersPort is below the node ports, and those that a node's own connections come from.
	lastOrdersPort = 29999
	// ordersPerPod is how many ports each group in the nodes' network has to itself.
	ordersPerPod = 20
	// allMilliCPU is the most that all a script's containers ask for, so that any one node can take them.
	allMilliCPU = 1000
)

// design is what the pods of one template have in common.
type design struct {
	group    script.Ref
	revision int
}

func designOf(b script.Backend) design { return design{b.Group, b.Revision} }

// plainPod returns that of a start step.
func (p *play) plainPod(b script.Backend) (*corev1.Pod, error) {
	container := corev1.Container{Name: "agent"}
	for _, port := range b.Ports {
		container.Ports = append(container.Ports, corev1.ContainerPort{Name: port.Name, ContainerPort: port.Port, Protocol: port.Protocol})
	}
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: b.Ref().Name, Labels: b.Labels}, Spec: corev1.PodSpec{
		Containers:  []corev1.Container{container},
		NodeName:    b.Node,
		Hostname:    b.Ref().Name,
		Subdomain:   b.Subdomain,
		Tolerations: []corev1.Toleration{{Operator: corev1.TolerationOpExists}}, // only the script takes it away
	}}
	return pod, p.equip(&pod.Spec, designOf(b), b.Ports)
}

// equip puts the agent in each of a pod's containers, and shares some ports out among them.
func (p *play) equip(spec *corev1.PodSpec, of design, ports []script.Port) error {
	containers := script.Containers(spec)
	orders, err := p.ordersPorts(of.group, spec.HostNetwork, len(containers), ports)
	if err != nil {
		return err
	}
	p.orders[of] = orders
	// Sidecars choose first, as they must pass their probes before the others start. The first container takes the rest.
	left := slices.Clone(ports)
	for i, container := range slices.Backward(containers) {
		isOwn := func(port script.Port) bool { return i == 0 || uses(container, port) }
		flags := listeningFlags(slices.DeleteFunc(slices.Clone(left), func(port script.Port) bool { return !isOwn(port) }))
		left = slices.DeleteFunc(left, isOwn)
		flags = append(flags, fmt.Sprint("--http=:", orders[i]), "--linger="+linger.String())
		if spec.HostNetwork {
			flags = append(flags, "--hosts=$(POD_IPS)", "--share-ports")
		}
		if i == 0 && p.policed {
			flags = append(flags, "--control="+clients.BackendSocket("$(POD_UID)"))
			container.VolumeMounts = []corev1.VolumeMount{{Name: "sockets", MountPath: clients.SocketDir}}
			spec.Volumes = []corev1.Volume{{Name: "sockets", VolumeSource: corev1.VolumeSource{HostPath: &corev1.HostPathVolumeSource{Path: clients.SocketDir}}}}
		}
		busy := slices.Contains(p.cluster.Profile.Nodes.ControlPlaneNames(), spec.NodeName)
		agent := fixtures.Backend{Image: p.cluster.AgentImage, App: of.group.Name, Busy: busy, Flags: flags}.PodSpec().Containers[0]
		container.Env = agent.Env
		container.Image = agent.Image
		container.ImagePullPolicy = agent.ImagePullPolicy
		container.Args = agent.Args
		container.Resources = agent.Resources
		if share := resource.NewMilliQuantity(max(allMilliCPU/int64(max(p.containers, 1)), 1), resource.DecimalSI); share.Cmp(*agent.Resources.Requests.Cpu()) < 0 {
			container.Resources.Requests[corev1.ResourceCPU] = *share
		}
	}
	if p.probed[of.group] {
		ready := &corev1.HTTPGetAction{Path: "/ready", Port: intstr.FromInt32(orders[0])}
		containers[0].ReadinessProbe = &corev1.Probe{ProbeHandler: corev1.ProbeHandler{HTTPGet: ready}, PeriodSeconds: 1, TimeoutSeconds: 5, FailureThreshold: 1}
	}
	spec.AutomountServiceAccountToken = new(false)
	spec.EnableServiceLinks = new(false)
	spec.TerminationGracePeriodSeconds = new(int64(1))
	spec.ReadinessGates = []corev1.PodReadinessGate{{ConditionType: readinessGate}}
	return nil
}

// uses reports whether a container declares a port, or is probed at it.
func uses(container *corev1.Container, port script.Port) bool {
	protocol := script.Protocol(port.Protocol)
	declared := slices.ContainsFunc(container.Ports, func(own corev1.ContainerPort) bool {
		return own.ContainerPort == port.Port && script.Protocol(own.Protocol) == protocol
	})
	return declared || protocol == corev1.ProtocolTCP && slices.Contains(script.ProbedPorts(container), port.Port)
}

func listeningFlags(ports []script.Port) []string {
	addresses := map[corev1.Protocol][]string{}
	for _, port := range ports {
		protocol := script.Protocol(port.Protocol)
		if address := fmt.Sprint(":", port.Port); !slices.Contains(addresses[protocol], address) {
			addresses[protocol] = append(addresses[protocol], address)
		}
	}
	return []string{"--tcp=" + strings.Join(addresses[corev1.ProtocolTCP], ","), "--udp=" + strings.Join(addresses[corev1.ProtocolUDP], ",")}
}

// ordersPorts returns where each of a pod's containers is told to stop lingering.
func (p *play) ordersPorts(group script.Ref, hostNetwork bool, containers int, taken []script.Port) (ports []int32, err error) {
	next := int32(lastOrdersPort)
	if hostNetwork {
		slot, err := p.leases.slot(p.pools.hostGroups, group.String(), 0)
		if err != nil {
			return nil, err
		}
		next -= int32(slot * ordersPerPod)
	}
	for ; len(ports) < containers; next-- {
		if !(script.Backend{Ports: taken}).Listens(corev1.ProtocolTCP, next) {
			ports = append(ports, next)
		}
	}
	return ports, nil
}
