package controller

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	watchtools "k8s.io/client-go/tools/watch"
	"k8s.io/utils/ptr"

	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/internal/monitor/round"
)

// awaitSlices returns once the EndpointSlices show a move. Until then no node can be blamed for not following it. The watch
// is a new one each time, as one that had lost the API server could be the only thing that is late.
func (c *canary) awaitSlices(ctx context.Context, moved round.Canary) error {
	changes, err := c.client.DiscoveryV1().EndpointSlices(c.namespace).Watch(ctx, metav1.ListOptions{LabelSelector: c.labels().String()})
	if err != nil {
		return err
	}
	current := map[string]*discoveryv1.EndpointSlice{}
	_, err = watchtools.UntilWithoutRetry(ctx, changes, func(event watch.Event) (bool, error) {
		slice, isSlice := event.Object.(*discoveryv1.EndpointSlice)
		if !isSlice {
			return false, errors.New("the watch of the EndpointSlices failed")
		}
		current[slice.Name] = slice
		if event.Type == watch.Deleted {
			delete(current, slice.Name)
		}
		all := slices.Collect(maps.Values(current))
		return listOnly(all, moved.Service, moved) && listOnly(all, moved.Headless, moved), nil
	})
	if ctx.Err() != nil {
		return fmt.Errorf("the EndpointSlices of %s did not come to list %s", moved.Service.Name, moved.Backend.Name)
	}
	return err
}

// listOnly reports whether a Service's slices lead to the canary's backend and port in each family, and nowhere else.
func listOnly(all []*discoveryv1.EndpointSlice, service model.Service, moved round.Canary) bool {
	otherPort := func(port discoveryv1.EndpointPort) bool {
		return ptr.Deref(port.Port, 0) != int32(service.Ports[0].TargetPort)
	}
	listed := map[model.Family]bool{}
	for _, slice := range all {
		for _, endpoint := range slice.Endpoints {
			if slice.Labels[discoveryv1.LabelServiceName] != service.Name || !ptr.Deref(endpoint.Conditions.Ready, true) {
				continue
			}
			if endpoint.TargetRef == nil || string(endpoint.TargetRef.UID) != moved.Backend.UID || slices.ContainsFunc(slice.Ports, otherPort) {
				return false
			}
			listed[model.Family(slice.AddressType)] = true
		}
	}
	for _, clusterIP := range moved.Service.ClusterIPs() {
		if family := model.FamilyOf(clusterIP); family.First(moved.Backend.Addresses()...).IsValid() && !listed[family] {
			return false
		}
	}
	return len(listed) > 0
}
