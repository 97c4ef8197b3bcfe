package cluster

import (
	"net/netip"

	corev1 "k8s.io/api/core/v1"

	"github.com/netdrill/netdrill/framework/model"
)

// PodAddresses returns a pod's address in each family that it has.
func PodAddresses(pod *corev1.Pod) []netip.Addr {
	texts := make([]string, len(pod.Status.PodIPs))
	for i, address := range pod.Status.PodIPs {
		texts[i] = address.IP
	}
	return model.ParseAddresses(texts...)
}
