package script

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/leaderelection/resourcelock"

	"github.com/netdrill/netdrill/framework/model"
)

// This file makes sense of what `kubectl get -o yaml` prints, and of what suits only the cluster that a manifest was written for.

// madeByAnother reports whether a workload is there only because another of the objects is.
func madeByAnother(w pasted, beside []object) bool {
	owner := metav1.GetControllerOf(&w.meta)
	if owner == nil {
		return false
	}
	// A pod names only its ReplicaSet, which a dump may lack.
	deployment, hashed := strings.CutSuffix(owner.Name, "-"+w.meta.Labels[appsv1.DefaultDeploymentUniqueLabelKey])
	return slices.ContainsFunc(beside, func(o object) bool {
		other, is := asPasted(o.value)
		if !is || other.ref().Namespace != w.ref().Namespace {
			return false
		}
		return o.kind() == owner.Kind && other.meta.Name == owner.Name || hashed && o.kind() == "Deployment" && other.meta.Name == deployment
	})
}

// kubernetesWrites reports whether an object is a slice or Endpoints that is not the user's to apply, and notes that.
func (r *reader) kubernetesWrites(value runtime.Object, beside []object) bool {
	switch o := value.(type) {
	case *discoveryv1.EndpointSlice:
		if strings.HasSuffix(o.Labels[discoveryv1.LabelManagedBy], "-controller.k8s.io") {
			r.note(Immaterial, sliceKind+" "+RefTo(o).String(), "it is not applied, as Kubernetes writes such slices itself")
			return true
		}
	case *Endpoints:
		if why := r.whyNotMirrored(o, beside); why != "" {
			r.note(Replaced, endpointsKind+" "+RefTo(o).String(), "it is not applied, as "+why)
			return true
		}
	}
	return false
}

func (r *reader) whyNotMirrored(endpoints *Endpoints, beside []object) string {
	service := r.world.Services[RefTo(endpoints)]
	for _, other := range servicesAmong(beside) {
		if RefTo(other) == RefTo(endpoints) {
			service = other
		}
	}
	switch {
	case service == nil && r.foreign:
		return "there is no Service of that name"
	case service != nil && len(service.Spec.Selector) > 0:
		return "its Service has a selector, so Kubernetes writes it itself"
	case endpoints.Labels[discoveryv1.LabelSkipMirror] == "true" || endpoints.Annotations[resourcelock.LeaderElectionRecordAnnotationKey] != "":
		return "Kubernetes would make no slice of it"
	default:
		return ""
	}
}

// shownReady returns how many of a workload's pods its status says are ready, or nil if it has none.
func shownReady(observed int64, pods, ready int32) *int32 {
	if observed == 0 && pods == 0 {
		return nil
	}
	return &ready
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
		r.note(Replaced, fmt.Sprintf("the node port %d of %s", written, name), fmt.Sprintf("%d stands for it, as it is outside the usual range", *port))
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
		r.note(Replaced, "the IP families of "+name.String(), fmt.Sprintf("it gets only %s, which is all that %s has", p.MainFamily(), p.Name))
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
