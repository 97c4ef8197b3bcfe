package script

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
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

func (d *dropped) note(name string, had bool) {
	if had && !slices.Contains(*d, name) {
		*d = append(*d, name)
	}
}

// drop clears a field, and notes it unless it said nothing.
func drop[T any](d *dropped, name string, field *T) {
	value := reflect.Indirect(reflect.ValueOf(*field))
	d.note(name, value.IsValid() && !value.IsZero())
	*field = *new(T)
}

func (r *reader) standInForPod(l Workload, gone dropped) corev1.PodTemplateSpec {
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
	gone = dropUnrunnable(spec, gone)
	for i, container := range Containers(spec) {
		gone = r.standInForContainer(l.Name, container, gone)
		if container.Name == "" {
			container.Name = fmt.Sprint("container-", i)
		}
	}
	r.keepOffNodePorts(l.Name, spec)
	r.place(l.Name, spec)
	r.note(Immaterial, "what the pods run", "the agent takes the place of each container's image and command")
	if len(gone) > 0 {
		r.note(Immaterial, l.String(), "it runs without "+strings.Join(gone, ", "))
	}
	return template
}

// foreignAnnotations start the keys of those that kubectl, kubelet or a CNI wrote, or that need a file on the node.
var foreignAnnotations = []string{
	corev1.LastAppliedConfigAnnotation, "kubernetes.io/config.", "cni.projectcalico.org/", "k8s.v1.cni.cncf.io/",
	"container.apparmor.security.", "seccomp.security.", "container.seccomp.security.",
}

func dropUnrunnable(spec *corev1.PodSpec, gone dropped) dropped {
	sidecars := slices.DeleteFunc(slices.Clone(spec.InitContainers), func(c corev1.Container) bool { return !isSidecar(c) })
	gone.note("initContainers", len(sidecars) < len(spec.InitContainers))
	spec.InitContainers = sidecars
	sysctls := slices.DeleteFunc(orZero(spec.SecurityContext).Sysctls, func(s corev1.Sysctl) bool {
		unsafe := spec.HostNetwork || !slices.Contains(safeSysctls, s.Name)
		gone.note("the sysctl "+s.Name, unsafe)
		return unsafe
	})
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
	gone.note("restartPolicy", spec.RestartPolicy != "" && spec.RestartPolicy != corev1.RestartPolicyAlways)
	spec.RestartPolicy = ""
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
	r.standInForProbes(of, c)
	return gone
}
