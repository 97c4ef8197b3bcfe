package cni

import (
	"fmt"
	"maps"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/netdrill/netdrill/internal/base/spelling"
)

// Settings are what a CNI may need to know of its cluster.
type Settings struct {
	BuiltIn

	Kubernetes               string
	Namespace                string
	PodSubnet, ServiceSubnet netip.Prefix
	// These are zero unless the cluster has IPv6.
	PodSubnetIPv6, ServiceSubnetIPv6 netip.Prefix
	APIServer                        netip.AddrPort
	Routes                           []Route
	NoKubeProxy                      bool
	KubeProxy                        KubeProxy
}

// BuiltIn is what netdrill provides for the CNI that a profile names. What that one does not have is empty.
type BuiltIn struct {
	Image, OperatorImage string
	// Chart or Manifest is the file with which its authors install it.
	Chart, Manifest string
}

// KubeProxy is what a chart needs in order to deploy kube-proxy as the profile describes it.
type KubeProxy struct {
	// Image is the release's own, which every node has.
	Image, Mode               string
	MinSyncPeriod, SyncPeriod time.Duration
}

// Route leads to one node's pods, in one IP family.
type Route struct {
	Node string
	Via  netip.Addr
	Pods netip.Prefix
}

func (s Settings) values() map[string]string {
	routes := make([]string, len(s.Routes))
	for i, route := range s.Routes {
		routes[i] = fmt.Sprintf("%s,%s,%s", route.Node, route.Via, route.Pods)
	}
	values := map[string]string{
		"NETDRILL_POD_SUBNET": s.PodSubnet.String(), "NETDRILL_SERVICE_SUBNET": s.ServiceSubnet.String(),
		"NETDRILL_API_HOST": s.APIServer.Addr().String(), "NETDRILL_API_PORT": strconv.Itoa(int(s.APIServer.Port())),
		"NETDRILL_CNI_IMAGE": s.Image, "NETDRILL_CNI_OPERATOR_IMAGE": s.OperatorImage, "NETDRILL_NODE_ROUTES": strings.Join(routes, " "),
		"NETDRILL_NO_KUBE_PROXY": strconv.FormatBool(s.NoKubeProxy), "NETDRILL_NAMESPACE": s.Namespace,
	}
	if proxy := s.KubeProxy; !s.NoKubeProxy {
		values["NETDRILL_KUBE_PROXY_IMAGE"] = proxy.Image
		values["NETDRILL_PROXY_MODE"] = proxy.Mode
		values["NETDRILL_MIN_SYNC_PERIOD"] = proxy.MinSyncPeriod.String()
		values["NETDRILL_SYNC_PERIOD"] = proxy.SyncPeriod.String()
	}
	if s.PodSubnetIPv6.IsValid() {
		values["NETDRILL_POD_SUBNET_IPV6"] = s.PodSubnetIPv6.String()
		values["NETDRILL_SERVICE_SUBNET_IPV6"] = s.ServiceSubnetIPv6.String()
	}
	maps.DeleteFunc(values, func(_, value string) bool { return value == "" })
	return values
}

// Only our own prefix, as manifests hold shell scripts and templates that are not ours to read.
var placeholder = regexp.MustCompile(`\$\{(NETDRILL_\w*)\}`)

func (s Settings) fillIn(text string) (filled string, err error) {
	values := s.values()
	filled = placeholder.ReplaceAllStringFunc(text, func(found string) string {
		name := placeholder.FindStringSubmatch(found)[1]
		value, known := values[name]
		if !known && err == nil {
			err = fmt.Errorf("there is no %s here; %s", found, spelling.Hint(name, slices.Sorted(maps.Keys(values))))
		}
		return value
	})
	return filled, err
}
