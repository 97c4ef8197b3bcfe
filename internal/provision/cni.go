package provision

import (
	"cmp"
	"context"
	"encoding/json"
	"net/netip"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/cni"
	"github.com/netdrill/netdrill/internal/manifest"
)

func cniSettings(kubernetes, image string, apiServer netip.AddrPort) cni.Settings {
	return cni.Settings{Kubernetes: kubernetes, Image: image, PodSubnet: podSubnet, ServiceSubnet: serviceSubnet, APIServer: apiServer}
}

// RehearseCNI returns a CNI's objects as they would be for a made-up cluster. That finds their mistakes before anything
// is built, and tells a kept cluster's objects from today's.
func RehearseCNI(c profile.CNI, kubernetes string) (string, error) {
	var image string
	if c.BuiltIn() {
		image = c.Name
	}
	objects, err := cni.Objects(c, cniSettings(kubernetes, image, netip.MustParseAddrPort("192.0.2.1:6443")))
	if err != nil {
		return "", err
	}
	encoded, err := json.Marshal(objects)
	return string(encoded), err
}

func (b *boot) installCNI(ctx context.Context, api *cluster.API) error {
	objects, err := cni.Objects(b.spec.Profile.CNI, cniSettings(b.spec.Kubernetes, b.spec.Images.CNI.Name, b.apiEndpoint()))
	if err != nil {
		return err
	}
	for _, object := range objects {
		// An object may come just after its kind's definition. No other refusal is worth waiting out.
		var refusal error
		err := cluster.Await(ctx, "the API to know the kind "+object.GetKind(), func(ctx context.Context) error {
			if refusal = manifest.Apply(ctx, api.Resources().GetControllerRuntimeClient(), object, cni.Namespace); meta.IsNoMatchError(refusal) {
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
