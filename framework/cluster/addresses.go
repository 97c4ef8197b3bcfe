package cluster

import (
	"net/netip"

	corev1 "k8s.io/api/core/v1"
)

// Addresses parses addresses from the API, and leaves out what is none, such as "None".
func Addresses(texts ...string) []netip.Addr {
	var addresses []netip.Addr
	for _, text := range texts {
		if address, err := netip.ParseAddr(text); err == nil {
			addresses = append(addresses, address)
		}
	}
	return addresses
}

// PodAddresses returns a pod's address in each family that it has.
func PodAddresses(pod *corev1.Pod) []netip.Addr {
	texts := make([]string, len(pod.Status.PodIPs))
	for i, address := range pod.Status.PodIPs {
		texts[i] = address.IP
	}
	return Addresses(texts...)
}
