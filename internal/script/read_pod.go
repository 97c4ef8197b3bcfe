package script

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/netdrill/netdrill/fixtures/clients"
)

// This file takes out of a pod what cannot run here, or would be unsafe. All else stays as it was written.

// Containers returns those of a pod that run for as long as it does.
func Containers(spec *corev1.PodSpec) (containers []*corev1.Container) {
	for i := range spec.Containers {
		containers = append(containers, &spec.Containers[i])
	}
	for i, container := range spec.InitContainers {
		if isSidecar(container) {
			containers = append(containers, &spec.InitContainers[i])
		}
	}
	return containers
}

func isSidecar(c corev1.Container) bool {
	return orZero(c.RestartPolicy) == corev1.ContainerRestartPolicyAlways
}

// dropped are the names of the fields that a pod had, and its stand-in lacks.
type dropped []string

func drop[T any](d *dropped, name string, field *T) {
	if value := reflect.ValueOf(*field); !value.IsZero() && (value.Kind() != reflect.Pointer || !value.Elem().IsZero()) && !slices.Contains(*d, name) {
		*d = append(*d, name)
	}
	*field = *new(T)
}

func (r *reader) standInForPod(l Workload) corev1.PodTemplateSpec {
	template := corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{Labels: l.Template.Labels, Annotations: maps.Clone(l.Template.Annotations)},
		Spec:       *l.Template.Spec.DeepCopy(),
	}
	maps.DeleteFunc(template.Annotations, func(key, _ string) bool {
		return slices.ContainsFunc(foreignAnnotations, func(prefix string) bool { return strings.HasPrefix(key, prefix) })
	})
	spec := &template.Spec
	if len(spec.Containers) == 0 { // as in a report that leaves them out
		spec.Containers = []corev1.Container{{}}
	}
	gone := dropUnrunnable(spec)
	for i, container := range Containers(spec) {
		gone = r.standInForContainer(l.Name, container, gone)
		if container.Name == "" {
			container.Name = fmt.Sprint("container-", i)
		}
	}
	r.keepOffNodePorts(l.Name, spec)
	r.place(l.Name, spec)
	why := "the agent runs in each container"
	if len(gone) > 0 {
		why += ", without " + strings.Join(gone, ", ")
	}
	r.note(Immaterial, "the programs of "+l.Name.String(), why)
	return template
}

// foreignAnnotations start the keys of those that kubectl, kubelet or a CNI wrote, or that need a file on the node.
var foreignAnnotations = []string{
	corev1.LastAppliedConfigAnnotation, "kubernetes.io/config.", "cni.projectcalico.org/", "k8s.v1.cni.cncf.io/",
	"container.apparmor.security.", "seccomp.security.", "container.seccomp.security.",
}

func dropUnrunnable(spec *corev1.PodSpec) (gone dropped) {
	sidecars := slices.DeleteFunc(slices.Clone(spec.InitContainers), func(c corev1.Container) bool { return !isSidecar(c) })
	if len(sidecars) < len(spec.InitContainers) {
		gone = append(gone, "initContainers")
	}
	spec.InitContainers = sidecars
	sysctls := slices.DeleteFunc(orZero(spec.SecurityContext).Sysctls, func(s corev1.Sysctl) bool { return spec.HostNetwork || !slices.Contains(safeSysctls, s.Name) })
	drop(&gone, "securityContext", &spec.SecurityContext)
	if len(sysctls) > 0 {
		spec.SecurityContext = &corev1.PodSecurityContext{Sysctls: sysctls}
	}
	drop(&gone, "volumes", &spec.Volumes)
	drop(&gone, "ephemeralContainers", &spec.EphemeralContainers)
	drop(&gone, "hostPID", &spec.HostPID)
	drop(&gone, "hostIPC", &spec.HostIPC)
	drop(&gone, "hostUsers", &spec.HostUsers)
	drop(&gone, "serviceAccountName", &spec.ServiceAccountName)
	drop(&gone, "serviceAccountName", &spec.DeprecatedServiceAccount)
	drop(&gone, "imagePullSecrets", &spec.ImagePullSecrets)
	drop(&gone, "readinessGates", &spec.ReadinessGates)
	drop(&gone, "terminationGracePeriodSeconds", &spec.TerminationGracePeriodSeconds)
	drop(&gone, "activeDeadlineSeconds", &spec.ActiveDeadlineSeconds)
	drop(&gone, "restartPolicy", &spec.RestartPolicy)
	drop(&gone, "setHostnameAsFQDN", &spec.SetHostnameAsFQDN) // with netdrill's namespace, that is too long for the kernel
	drop(&gone, "schedulerName", &spec.SchedulerName)
	drop(&gone, "schedulingGates", &spec.SchedulingGates)
	drop(&gone, "schedulingGroup", &spec.SchedulingGroup)
	drop(&gone, "evictionResponders", &spec.EvictionResponders)
	drop(&gone, "priority", &spec.PriorityClassName)
	drop(&gone, "priority", &spec.Priority)
	drop(&gone, "priority", &spec.PreemptionPolicy)
	drop(&gone, "runtimeClassName", &spec.RuntimeClassName)
	drop(&gone, "os", &spec.OS)
	drop(&gone, "resources", &spec.Resources)
	drop(&gone, "resources", &spec.Overhead)
	drop(&gone, "resources", &spec.ResourceClaims)
	return gone
}

// safeSysctls are the network's that every kubelet allows.
var safeSysctls = []string{
	"net.ipv4.ip_local_port_range", "net.ipv4.ip_local_reserved_ports", "net.ipv4.ip_unprivileged_port_start", "net.ipv4.ping_group_range",
	"net.ipv4.tcp_syncookies", "net.ipv4.tcp_fin_timeout", "net.ipv4.tcp_keepalive_time", "net.ipv4.tcp_keepalive_intvl", "net.ipv4.tcp_keepalive_probes",
}

// standInForContainer leaves a container its name, ports and probes. Its image stays only so that a new one is rolled out.
func (r *reader) standInForContainer(of Ref, c *corev1.Container, gone dropped) dropped {
	drop(&gone, "env", &c.Env)
	drop(&gone, "env", &c.EnvFrom)
	drop(&gone, "resources", &c.Resources)
	drop(&gone, "lifecycle", &c.Lifecycle)
	drop(&gone, "securityContext", &c.SecurityContext)
	*c = corev1.Container{
		Name: c.Name, Image: c.Image, Ports: c.Ports, RestartPolicy: c.RestartPolicy,
		StartupProbe: c.StartupProbe, ReadinessProbe: c.ReadinessProbe, LivenessProbe: c.LivenessProbe,
	}
	if !isSidecar(*c) {
		c.RestartPolicy = nil
	}
	for _, probe := range probesOf(c) {
		if *probe == nil {
			continue
		}
		port := probedPort(c, *probe)
		if port == 0 {
			r.note(Replaced, "a probe of "+of.String(), "it is left out, as it connects to no port")
			*probe = nil
			continue
		}
		r.note(Immaterial, "the probes of "+of.String(), "each only connects to its port, at once and at least every 3 s")
		*probe = &corev1.Probe{
			ProbeHandler:  corev1.ProbeHandler{TCPSocket: &corev1.TCPSocketAction{Port: intstr.FromInt32(port)}},
			PeriodSeconds: min(cmp.Or((*probe).PeriodSeconds, probePeriod), probePeriod), TimeoutSeconds: probePeriod, SuccessThreshold: min((*probe).SuccessThreshold, mostSuccesses),
		}
	}
	return gone
}

// These make a pod ready soon. The period, in seconds, is a probe's time-out too, so that a busy node fails none.
const (
	probePeriod   = 3
	mostSuccesses = 10
)

func probesOf(c *corev1.Container) []**corev1.Probe {
	return []**corev1.Probe{&c.StartupProbe, &c.ReadinessProbe, &c.LivenessProbe}
}

// ProbedPorts returns those that kubelet connects to for a container.
func ProbedPorts(c *corev1.Container) (ports []int32) {
	for _, probe := range probesOf(c) {
		if port := probedPort(c, *probe); port != 0 {
			ports = append(ports, port)
		}
	}
	return ports
}

// probedPort returns 0 for a probe that connects to none of a container's.
func probedPort(c *corev1.Container, probe *corev1.Probe) int32 {
	target := probeTarget(probe)
	if i := slices.IndexFunc(c.Ports, func(port corev1.ContainerPort) bool { return port.Name == target.StrVal && port.Name != "" }); i >= 0 {
		return c.Ports[i].ContainerPort
	}
	if number, err := strconv.ParseUint(target.String(), 10, 16); err == nil { // kubelet takes a number in quotes too
		return int32(number)
	}
	return 0
}

func probeTarget(probe *corev1.Probe) intstr.IntOrString {
	switch handler := orZero(probe).ProbeHandler; {
	case handler.HTTPGet != nil:
		return handler.HTTPGet.Port
	case handler.TCPSocket != nil:
		return handler.TCPSocket.Port
	default:
		return intstr.FromInt32(orZero(handler.GRPC).Port)
	}
}

// unknownProbePort returns the name of a port that readiness waits for, and that is not there.
func unknownProbePort(spec corev1.PodSpec) string {
	for _, c := range Containers(&spec) {
		for _, probe := range []*corev1.Probe{c.StartupProbe, c.ReadinessProbe} {
			if name := probeTarget(probe).StrVal; name != "" && probedPort(c, probe) == 0 {
				return name
			}
		}
	}
	return ""
}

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
