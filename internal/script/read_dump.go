package script

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/model"
)

// This file makes sense of what `kubectl get -o yaml` prints, and of what suits only the cluster that a manifest was written for.

// madeByAnother reports whether a workload is there only because another of the objects is.
func madeByAnother(w workload, beside []object) bool {
	owner := metav1.GetControllerOf(&w.meta)
	if owner == nil {
		return false
	}
	// A pod names only its ReplicaSet, which a dump may lack.
	deployment, hashed := strings.CutSuffix(owner.Name, "-"+w.meta.Labels[appsv1.DefaultDeploymentUniqueLabelKey])
	return slices.ContainsFunc(beside, func(o object) bool {
		other, is := asWorkload(o.value)
		if !is || other.ref().Namespace != w.ref().Namespace {
			return false
		}
		return o.kind() == owner.Kind && other.meta.Name == owner.Name || hashed && o.kind() == "Deployment" && other.meta.Name == deployment
	})
}

// shownReady returns how many of a workload's pods its status says are ready, or nil if it has none.
func shownReady(observed int64, pods, ready int32) *int32 {
	if observed == 0 && pods == 0 {
		return nil
	}
	return &ready
}

func podWorkload(pod *corev1.Pod) workload {
	w := workload{meta: pod.ObjectMeta, template: corev1.PodTemplateSpec{ObjectMeta: pod.ObjectMeta, Spec: pod.Spec}}
	w.finished = pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
	if (len(pod.Status.Conditions) > 0 || pod.Status.Phase == corev1.PodPending) && !cluster.PodReady(pod) {
		w.ready = new(int32(0))
	}
	return w
}

// unreadyOf returns how many of the backends that stand for a workload's pods are unready. Where some pods are, and some are not,
// so are the backends, however few are run.
func unreadyOf(backends, pods, ready int) int {
	switch {
	case ready >= pods:
		return 0
	case ready == 0:
		return backends
	default:
		return min(max(backends*(pods-ready)/pods, 1), backends-1)
	}
}

// longestGroupName leaves room in a DNS label for a backend's number.
const longestGroupName = 61

// groupName returns what a workload's backends are named after. An object's own name may have dots, and be another kind's too.
func groupName(w workload, taken map[Ref]bool) Ref {
	name := w.ref()
	base := strings.ReplaceAll(name.Name, ".", "-")
	with := func(suffix string) string { return base[:min(len(base), longestGroupName-len(suffix))] + suffix }
	name.Name = with("")
	for n := 2; taken[name]; n++ {
		name.Name = with(fmt.Sprint("-v", n))
	}
	taken[name] = true
	return name
}

// adopt replaces what a Service has that only its own cluster could give it.
func (r *reader) adopt(service *corev1.Service, beside []object) {
	spec, name := &service.Spec, RefTo(service)
	ports := []*int32{&spec.HealthCheckNodePort}
	for i := range spec.Ports {
		ports = append(ports, &spec.Ports[i].NodePort)
	}
	spares := map[int32]int32{} // TCP and UDP may share a number
	for _, port := range ports {
		written := *port
		if len(checkPortNumber(nil, written)) > 0 || written >= firstNodePort && written <= lastNodePort {
			continue
		}
		if spares[written] == 0 {
			spares[written] = spareNodePort(beside)
		}
		*port = spares[written]
		r.omit(fmt.Sprintf("the node port %d of %s", written, name), fmt.Sprintf("%d stands for it, as it is outside the usual range", *port))
	}

	p := r.world.profile
	lacked := func(family model.Family) bool { return !p.Has(family) }
	foreign := slices.ContainsFunc(spec.IPFamilies, func(family corev1.IPFamily) bool { return lacked(model.Family(family)) }) ||
		slices.ContainsFunc(model.ParseAddresses(spec.ClusterIP), func(address netip.Addr) bool { return lacked(model.FamilyOf(address)) }) ||
		orZero(spec.IPFamilyPolicy) == corev1.IPFamilyPolicyRequireDualStack && !p.DualStack()
	if foreign {
		spec.IPFamilies = nil
		spec.IPFamilyPolicy = nil
		spec.ClusterIPs = nil
		if spec.ClusterIP != corev1.ClusterIPNone {
			spec.ClusterIP = ""
		}
		r.omit("the IP families of "+name.String(), fmt.Sprintf("it gets only %s, which is all that %s has", p.MainFamily(), p.Name))
	}
}

// spareNodePort returns the first that none of the objects has.
func spareNodePort(objects []object) int32 {
	taken := map[int32]bool{}
	for _, service := range servicesAmong(objects) {
		taken[service.Spec.HealthCheckNodePort] = true
		for _, port := range service.Spec.Ports {
			taken[port.NodePort] = true
		}
	}
	port := int32(firstNodePort)
	for taken[port] {
		port++
	}
	return port
}

func servicesAmong(objects []object) (services []*corev1.Service) {
	for _, o := range objects {
		if service, is := o.value.(*corev1.Service); is {
			services = append(services, service)
		}
	}
	return services
}
