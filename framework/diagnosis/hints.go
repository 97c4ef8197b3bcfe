package diagnosis

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/kube"
	"github.com/netdrill/netdrill/framework/model"
)

// withoutHints finds a ready endpoint whose slice does not pass a Service's preference on. No proxy can then follow it.
func (s survey) withoutHints(ctx context.Context, namespace string, service model.Service) (history.Diagnosis, bool) {
	api, err := s.cluster.API()
	if err != nil || service.Prefers == "" {
		return history.Diagnosis{}, false
	}
	listed, err := api.DiscoveryV1().EndpointSlices(namespace).List(ctx, metav1.ListOptions{LabelSelector: discoveryv1.LabelServiceName + "=" + service.Name})
	if err != nil {
		return history.Diagnosis{}, false
	}
	for _, slice := range listed.Items {
		i := slices.IndexFunc(slice.Endpoints, func(endpoint discoveryv1.Endpoint) bool {
			ready, _, _ := kube.Conditions(endpoint)
			return ready && (endpoint.Hints == nil || len(endpoint.Hints.ForZones) == 0)
		})
		if i < 0 {
			continue
		}
		d := found(SliceStale, "the API", "the EndpointSlices of %s lack hints", service.Name)
		if endpoint := slice.Endpoints[i]; endpoint.Zone == nil && endpoint.NodeName != nil {
			d.Where = *endpoint.NodeName
			d.Culprit = corev1.LabelTopologyZone
			d.Evidence += fmt.Sprintf(", as the node has no label %s", d.Culprit)
			d.Next = s.kubectl("get", "nodes", "--label-columns", d.Culprit)
		}
		return d, true
	}
	return history.Diagnosis{}, false
}
