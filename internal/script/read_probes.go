package script

import (
	"cmp"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// standInForProbes makes each of a container's probes one that the agent can pass. Kubelet still crosses the network for it.
func (r *reader) standInForProbes(of Ref, c *corev1.Container) {
	for _, probe := range probesOf(c) {
		if *probe == nil {
			continue
		}
		port := probedPort(c, *probe)
		if port == 0 {
			r.note(Immaterial, "a probe of "+of.String(), "it is left out, as it connects to no port")
			*probe = nil
			continue
		}
		r.note(Immaterial, "what the probes ask", "each only connects to its port, at once and at least every 3 s")
		*probe = &corev1.Probe{
			ProbeHandler:  corev1.ProbeHandler{TCPSocket: &corev1.TCPSocketAction{Port: intstr.FromInt32(port)}},
			PeriodSeconds: min(cmp.Or((*probe).PeriodSeconds, probePeriod), probePeriod), TimeoutSeconds: probePeriod, SuccessThreshold: min((*probe).SuccessThreshold, mostSuccesses),
		}
	}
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
