package controller

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/utils/ptr"

	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/internal/monitor/health"
	"github.com/netdrill/netdrill/internal/monitor/round"
)

// mostWatchedAddresses keeps the streams of mostWatched Services within what an agent takes.
const mostWatchedAddresses = 12

// FindWatched returns where the agents are to connect, and why any Service is left out.
func FindWatched(ctx context.Context, client kubernetes.Interface, names []string) (found []round.Watched, statuses []health.WatchedStatus) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	for _, qualified := range slices.Compact(slices.Sorted(slices.Values(names))) {
		namespace, name, _ := strings.Cut(qualified, "/")
		var addresses []netip.AddrPort
		service, err := client.CoreV1().Services(namespace).Get(ctx, name, metav1.GetOptions{})
		if err == nil {
			addresses, err = connectable(service.Spec)
		}
		status := health.WatchedStatus{Service: qualified}
		if err != nil {
			status.Problem = err.Error()
		} else {
			found = append(found, round.Watched{Name: qualified, Addresses: addresses})
		}
		statuses = append(statuses, status)
	}
	return found, statuses
}

// connectable returns a Service's cluster IPs with its TCP ports. It gives no other address, so whoever may edit the Service
// cannot aim the agents out of the cluster by a name or an external IP.
func connectable(spec corev1.ServiceSpec) (addresses []netip.AddrPort, err error) {
	clusterIPs := model.ParseAddresses(spec.ClusterIPs...)
	for _, clusterIP := range clusterIPs {
		for _, port := range spec.Ports {
			if port.Protocol == corev1.ProtocolTCP {
				addresses = append(addresses, netip.AddrPortFrom(clusterIP, uint16(port.Port)))
			}
		}
	}
	switch {
	case len(clusterIPs) == 0:
		return nil, errors.New("it has no cluster IP")
	case len(addresses) == 0:
		return nil, errors.New("it has no TCP port")
	case len(addresses) > mostWatchedAddresses:
		return nil, fmt.Errorf("it has %d TCP ports over all its IP families, and the most is %d", len(addresses), mostWatchedAddresses)
	case ptr.Deref(spec.InternalTrafficPolicy, "") == corev1.ServiceInternalTrafficPolicyLocal:
		return nil, errors.New("its internalTrafficPolicy is Local, so a healthy node may be unable to connect")
	default:
		return addresses, nil
	}
}
