package kind

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/netip"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/base/manifest"
	"github.com/netdrill/netdrill/internal/provider/cni"
)

func cniSettings(p profile.Profile, builtIn cni.BuiltIn, apiServer netip.AddrPort, routes []cni.Route) cni.Settings {
	settings := cni.Settings{
		BuiltIn: builtIn, Kubernetes: p.Kubernetes, APIServer: apiServer, Routes: routes, NoKubeProxy: !p.HasKubeProxy(),
		PodSubnet: p.PodSubnet(p.MainFamily()), ServiceSubnet: p.ServiceSubnet(p.MainFamily()),
		Namespace: p.CNI.TargetNamespace(),
		KubeProxy: cni.KubeProxy{
			Image: "registry.k8s.io/kube-proxy:" + strings.ReplaceAll(p.Kubernetes, "+", "_"), Mode: p.ProxyMode,
			MinSyncPeriod: p.Timings.MinSyncPeriod, SyncPeriod: p.Timings.SyncPeriod,
		},
	}
	if p.Has(model.IPv6) {
		settings.PodSubnetIPv6 = p.PodSubnet(model.IPv6)
		settings.ServiceSubnetIPv6 = p.ServiceSubnet(model.IPv6)
	}
	return settings
}

// renderCNI returns a CNI's objects as they would be for a made-up cluster. That finds their mistakes before anything
// boots, and tells a kept cluster's objects from today's. The profile must have its exact version.
func renderCNI(p profile.Profile, builtIn cni.BuiltIn) (string, error) {
	node := netip.MustParseAddr("192.0.2.1")
	routes := []cni.Route{{Node: "control-plane", Via: node, Pods: p.PodSubnet(model.IPv4)}}
	objects, err := cni.Objects(p.CNI, cniSettings(p, builtIn, netip.AddrPortFrom(node, cluster.APIServerPort), routes))
	if err != nil {
		return "", err
	}
	if err := findKubeProxy(p, objects); err != nil {
		return "", err
	}
	encoded, err := json.Marshal(objects)
	return string(encoded), err
}

// podRoutes waits until each node has been given its pods' subnets.
func podRoutes(ctx context.Context, c *cluster.Cluster) (routes []cni.Route, err error) {
	api, err := c.API()
	if err != nil {
		return nil, err
	}
	for _, node := range c.Nodes {
		var subnets []string
		err := cluster.Await(ctx, "the podCIDRs of "+node.Name, func(ctx context.Context) error {
			object, err := api.CoreV1().Nodes().Get(ctx, node.Name, metav1.GetOptions{})
			if err != nil {
				return err
			}
			subnets = object.Spec.PodCIDRs
			if len(subnets) == 0 {
				return errors.New("it has none")
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
		for _, text := range subnets {
			subnet, err := netip.ParsePrefix(text)
			if err != nil {
				return nil, err
			}
			routes = append(routes, cni.Route{Node: node.Name, Via: node.AddressIn(model.FamilyOf(subnet.Addr())), Pods: subnet})
		}
	}
	return routes, nil
}

// cniObjects returns what installs a spec's CNI in a cluster.
func cniObjects(ctx context.Context, c *cluster.Cluster, spec Spec) ([]*unstructured.Unstructured, error) {
	routes, err := podRoutes(ctx, c)
	if err != nil {
		return nil, err
	}
	return cni.Objects(spec.Profile.CNI, cniSettings(spec.Profile, spec.Images.CNI.BuiltIn, c.APIEndpoint, routes))
}

func (b *boot) installCNI(ctx context.Context, api *cluster.API) error {
	if b.spec.Profile.CNI.Name == profile.PTP {
		routes, err := podRoutes(ctx, b.cluster)
		if err != nil {
			return err
		}
		if err := b.routeServersToPods(ctx, routes); err != nil {
			return err
		}
	}
	objects, err := cniObjects(ctx, b.cluster, b.spec)
	if err != nil {
		return err
	}
	return applyCNI(ctx, api, b.spec.Profile.CNI, objects)
}

func applyCNI(ctx context.Context, api *cluster.API, network profile.CNI, objects []*unstructured.Unstructured) error {
	for _, object := range objects {
		// An object may come just after its kind's definition. No other refusal is worth waiting out.
		var refusal error
		err := cluster.Await(ctx, "the API to know the kind "+object.GetKind(), func(ctx context.Context) error {
			refusal = manifest.Apply(ctx, api.Resources().GetControllerRuntimeClient(), object, network.TargetNamespace())
			if meta.IsNoMatchError(refusal) {
				return refusal
			}
			return nil
		})
		if err := cmp.Or(err, refusal); err != nil {
			return err
		}
	}
	return nil
}
