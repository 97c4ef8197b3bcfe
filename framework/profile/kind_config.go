package profile

import (
	"cmp"
	"fmt"
	"net/netip"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kind/pkg/apis/config/v1alpha4"

	"github.com/netdrill/netdrill/internal/base/yamlfile"
)

const (
	kindGroup      = "kind.x-k8s.io"
	kindAPIVersion = kindGroup + "/v1alpha4"
)

// IsKindConfig reports whether a YAML document is meant for kind.
func IsKindConfig(root *yaml.Node) bool {
	apiVersion := yamlfile.Field(root, "apiVersion")
	return apiVersion != nil && (strings.HasPrefix(apiVersion.Value, kindGroup+"/") || strings.HasPrefix(apiVersion.Value, "kind.sigs.k8s.io/"))
}

// kindConfig is a user's kind config on its way into a profile.
type kindConfig struct {
	file string
	root *yaml.Node
	// into gets all that is taken from the file.
	into *draft
	// periods are kube-proxy's, by mode. Only the mode that runs counts, and that is known last.
	periods map[string][]func() error
}

// request is a value that a kind config gave a profile, and that a profile's own key may yet replace.
type request struct {
	place
	value  string
	actual func(Profile) any
}

// takeKindConfig lays a kind config over the draft. The mode is the one that the profile itself names, if any.
func (d *draft) takeKindConfig(file, proxyMode string) error {
	root, config, err := readKindConfig(file)
	if err != nil {
		return err
	}
	d.Kind = Kind{FeatureGates: config.FeatureGates, RuntimeConfig: config.RuntimeConfig, Nodes: map[string]KindNode{}}
	d.Subnets = Subnets{}
	d.requests = nil
	k := &kindConfig{file: file, root: root, into: d, periods: map[string][]func() error{}}

	if config.Name != "" {
		k.override("name", "name is left out: netdrill names its clusters itself, so that it never replaces one of yours")
	}
	if err := k.takeNetworking(config.Networking); err != nil {
		return err
	}
	d.Kind.Patches, err = k.takePatches("", KubeadmPatches{config.KubeadmConfigPatches, config.KubeadmConfigPatchesJSON6902}, true)
	if err != nil {
		return err
	}
	d.Kind.Containerd = k.keepConfined("containerdConfigPatches", config.ContainerdConfigPatches)
	d.Kind.ContainerdJSON = k.keepConfined("containerdConfigPatchesJSON6902", config.ContainerdConfigPatchesJSON6902)
	if err := k.takeNodes(config.Nodes); err != nil {
		return err
	}
	for _, take := range k.periods[strings.ToLower(cmp.Or(proxyMode, d.ProxyMode))] {
		if err := take(); err != nil {
			return err
		}
	}
	return nil
}

func readKindConfig(file string) (*yaml.Node, v1alpha4.Cluster, error) {
	var config v1alpha4.Cluster
	reader := yamlfile.Reader{What: "a kind config", MaxMiB: 1}
	roots, err := reader.ReadFile(file)
	if err != nil {
		return nil, config, err
	}
	if len(roots) != 1 {
		return nil, config, fmt.Errorf("%s: a kind config is one YAML document, and this file has %d", file, len(roots))
	}
	root := roots[0]
	for _, header := range [][2]string{{"kind", "Cluster"}, {"apiVersion", kindAPIVersion}} {
		if found := yamlfile.Field(root, header[0]); found == nil || found.Value != header[1] {
			return nil, config, fmt.Errorf("%s:%d: a kind config needs %s: %s", file, yamlfile.Line(root, header[0]), header[0], header[1])
		}
	}
	shape := yamlfile.Shape{Origin: file, Subject: "the kind config", Tag: "yaml"}
	if err := shape.Conform(root, reflect.TypeOf(config)); err != nil {
		return nil, config, err
	}
	if err := root.Decode(&config); err != nil {
		return nil, config, fmt.Errorf("%s: %w", file, err)
	}
	return root, config, nil
}

func (k *kindConfig) at(path string) place {
	return place{file: k.file, line: yamlfile.Line(k.root, path)}
}

func (k *kindConfig) errorf(path, format string, args ...any) error {
	return fmt.Errorf("%s:%d: %w", k.file, k.at(path).line, fmt.Errorf(format, args...))
}

func (k *kindConfig) override(path, format string, args ...any) {
	k.into.Kind.overrides = append(k.into.Kind.overrides, override{k.at(path), fmt.Sprintf(format, args...)})
}

// took records that what is at a path has just set one of the profile's keys, so that messages about the key lead there.
func (k *kindConfig) took(path, key string, actual func(Profile) any) {
	where := k.at(path)
	where.key = key
	k.into.places = append(k.into.places, where)
	k.into.requests = append(k.into.requests, request{where, fmt.Sprint(actual(k.into.Profile)), actual})
}

// overruled returns what the finished profile has otherwise than its kind config asked.
func (d draft) overruled(final Profile) []override {
	var overrides []override
	for _, r := range d.requests {
		// A config turns off kubeadm's kube-proxy to make room for a chart's, and that is what it then gets.
		madeRoom := r.value == NoKubeProxy && !final.KubeadmDeploysKubeProxy()
		if actual := fmt.Sprint(r.actual(final)); actual != r.value && !madeRoom {
			text := fmt.Sprintf("%s is %s and not %s, as the profile has the last word", r.key, cmp.Or(actual, "unset"), r.value)
			overrides = append(overrides, override{r.place, text})
		}
	}
	return overrides
}

func (k *kindConfig) takeNetworking(n v1alpha4.Networking) error {
	if n.IPFamily != "" {
		k.into.IPFamily = strings.ToLower(string(n.IPFamily))
		k.took("networking.ipFamily", "ipFamily", func(p Profile) any { return p.IPFamily })
	}
	if n.KubeProxyMode != "" {
		k.takeProxyMode("networking.kubeProxyMode", string(n.KubeProxyMode))
	}
	k.requestCNI(n.DisableDefaultCNI)
	if n.APIServerAddress != "" && n.APIServerAddress != "127.0.0.1" {
		k.override("networking.apiServerAddress", "apiServerAddress is 127.0.0.1: no other machine may reach a sealed cluster")
	}
	if n.APIServerPort != 0 {
		k.override("networking.apiServerPort", "apiServerPort is a free one, so that the cluster can run beside others")
	}
	if n.DNSSearch != nil && len(*n.DNSSearch) > 0 {
		k.override("networking.dnsSearch", "dnsSearch is empty: no name outside the cluster resolves behind the seal")
	}
	return cmp.Or(k.takePodSubnets("networking.podSubnet", n.PodSubnet), k.takeServiceSubnets("networking.serviceSubnet", n.ServiceSubnet))
}

// requestCNI only records the wish, as a profile always has a CNI. A config that is silent asks for kind's own.
func (k *kindConfig) requestCNI(disableDefault bool) {
	wish := request{place: k.at("networking.disableDefaultCNI")}
	if disableDefault {
		wish.key = "disableDefaultCNI"
		wish.value = "true"
		wish.actual = func(p Profile) any { return !p.CNI.InstalledByKind() }
	} else {
		wish.key = "cni.name"
		wish.value = Kindnet
		wish.actual = func(p Profile) any { return p.CNI.Name }
	}
	k.into.requests = append(k.into.requests, wish)
}

func (k *kindConfig) takeProxyMode(path, mode string) {
	k.into.ProxyMode = strings.ToLower(mode)
	k.took(path, "proxyMode", func(p Profile) any { return p.ProxyMode })
}

func (k *kindConfig) takePodSubnets(path, list string) error {
	return k.takeSubnets(path, "podSubnet", list, &k.into.Subnets.Pods)
}

func (k *kindConfig) takeServiceSubnets(path, list string) error {
	return k.takeSubnets(path, "serviceSubnet", list, &k.into.Subnets.Services)
}

// leastHostBits leaves a subnet room for the addresses that scenarios and scripts choose.
const leastHostBits = 8

func (k *kindConfig) takeSubnets(path, key, list string, into *[]netip.Prefix) error {
	if list == "" {
		return nil
	}
	var subnets []netip.Prefix
	for text := range strings.SplitSeq(list, ",") {
		subnet, err := netip.ParsePrefix(strings.TrimSpace(text))
		switch {
		case err != nil:
			return k.errorf(path, "%s: %q is not a subnet, such as 10.244.0.0/16", key, text)
		case subnet.Addr().BitLen()-subnet.Bits() < leastHostBits:
			return k.errorf(path, "%s: %s is too small, as it needs %d addresses or more", key, subnet, 1<<leastHostBits)
		case slices.ContainsFunc(subnets, func(other netip.Prefix) bool { return other.Addr().Is4() == subnet.Addr().Is4() }):
			return k.errorf(path, "%s has two subnets of one family", key)
		}
		subnets = append(subnets, subnet.Masked())
	}
	if len(subnets) > 1 && subnets[0].Addr().Is6() {
		k.override(path, "%s has IPv4 first, as the scenarios expect of a dual-stack cluster", key)
	}
	*into = subnets
	where := k.at(path)
	where.key = key
	k.into.places = append(k.into.places, where)
	return nil
}

// keepConfined leaves out the patches that would start containers without the hook that protects the host's settings.
func (k *kindConfig) keepConfined(list string, patches []string) []string {
	var kept []string
	for i, patch := range patches {
		if strings.Contains(patch, "base_runtime_spec") || strings.Contains(patch, "default_runtime_name") {
			k.override(yamlfile.Item(list, i), "this patch is left out: with another runtime or base spec, pods could change the host's kernel settings")
		} else {
			kept = append(kept, patch)
		}
	}
	return kept
}
