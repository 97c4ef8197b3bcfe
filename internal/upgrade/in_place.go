package upgrade

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/report/setup"
)

// The keys of a profile that may differ. Those that only describe a cluster, or say how it is judged, change nothing in it.
var (
	changing   = []string{"proxyMode", "cni.manifests", "cni.chart", "cni.values", "cni.images"}
	describing = []string{
		"nodeImage", "kubernetesBinaries", "serviceProxy", "podsBypassKubeProxy", "deadlines", "knownDeviations", "backgroundServices",
		"cni.ownIPAM", "cni.enforcesPolicies", "cni.followsTopology",
	}
)

// checkInPlace refuses a change that cannot be made in a running cluster, or that is none.
func checkInPlace(from, to profile.Profile, rollback bool) error {
	keys, err := differences(from, to)
	if err != nil {
		return err
	}
	keys = slices.DeleteFunc(keys, among(describing))
	if fixed := slices.DeleteFunc(slices.Clone(keys), among(changing)); len(fixed) > 0 {
		return fmt.Errorf("the profiles differ in %s, which cannot be changed in a running cluster", strings.Join(fixed, ", "))
	}
	sameVersion := from.Kubernetes == to.Kubernetes && from.NodeImage == to.NodeImage
	switch retires := from.HasKubeProxy() && !to.HasKubeProxy(); {
	case len(keys) == 0 && sameVersion:
		return fmt.Errorf("there is nothing to change: both profiles are %s", describe(from))
	case !from.HasKubeProxy() && to.HasKubeProxy(), retires && rollback:
		return errors.New("kube-proxy cannot be brought back in a running cluster once a CNI has taken its place")
	case retires && from.ProxyMode == profile.IPVS:
		return errors.New("a CNI can take kube-proxy's place from iptables or nftables mode, and not from ipvs")
	case !sameVersion && from.KubeProxy.Image != "":
		return errors.New("kubeadm would replace kubeProxy.image, so the version cannot be changed beside that")
	case from.NodeImage != "" || to.NodeImage != "":
		return nil // their versions are not known until the engine has them
	default:
		return checkVersions(from, to, rollback)
	}
}

func among(keys []string) func(string) bool {
	return func(key string) bool {
		return slices.ContainsFunc(keys, func(listed string) bool { return key == listed || strings.HasPrefix(key, listed+".") })
	}
}

func differences(from, to profile.Profile) ([]string, error) {
	before, noBefore := setup.Of(from)
	after, noAfter := setup.Of(to)
	all := maps.Clone(before.Settings)
	if err := cmp.Or(noBefore, noAfter); err != nil {
		return nil, err
	}
	maps.Copy(all, after.Settings)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(all)), func(key string) bool { return before.Settings[key] == after.Settings[key] }), nil
}

// checkVersions refuses what kubeadm would.
func checkVersions(from, to profile.Profile, rollback bool) error {
	old, noOld := version.ParseSemantic(from.Kubernetes)
	next, noNext := version.ParseSemantic(to.Kubernetes)
	switch {
	case noOld != nil || noNext != nil:
		return cmp.Or(noOld, noNext)
	case from.Kubernetes == to.Kubernetes && (from.NodeImage != to.NodeImage || from.KubernetesBinaries != to.KubernetesBinaries):
		return fmt.Errorf("both profiles bring a Kubernetes that says that it is %s, and kubeadm upgrades only to another version", to.Kubernetes)
	case next.LessThan(old):
		return fmt.Errorf("Kubernetes cannot go back from %s to %s", from.Kubernetes, to.Kubernetes) //nolint:staticcheck // it is a name
	case next.Minor() > old.Minor()+1:
		return fmt.Errorf("from %s to %s skips a minor version, and kubeadm upgrades only to the next", from.Kubernetes, to.Kubernetes)
	case rollback && old.LessThan(next):
		return errors.New("--rollback cannot undo a change of Kubernetes' version")
	default:
		return nil
	}
}
