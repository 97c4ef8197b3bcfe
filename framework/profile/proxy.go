package profile

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/netdrill/netdrill/framework/model"
)

// The proxy modes.
const (
	IPTables = "iptables"
	NFTables = "nftables"
	IPVS     = "ipvs"
	// NoKubeProxy leaves Services to the CNI.
	NoKubeProxy = "none"
)

func proxyModes() []string { return []string{IPTables, NFTables, IPVS, NoKubeProxy} }

// ServiceProxy is the program on each node that turns Services into rules: what a wedge hits.
type ServiceProxy struct {
	// Process is its name as ps shows it.
	Process string `json:"process" yaml:"process"`
	// DaemonSet runs it, and is written namespace/name.
	DaemonSet string `json:"daemonSet" yaml:"daemonSet"`
	// Healthz says that it serves /healthz where kube-proxy would.
	Healthz bool `json:"healthz" yaml:"healthz"`
}

// HasKubeProxy reports whether the cluster runs kube-proxy.
func (p Profile) HasKubeProxy() bool { return p.ProxyMode != NoKubeProxy }

// PassesProxy reports whether the service proxy picks the backend for a request. Beside kube-proxy, a CNI may pick it first.
func (p Profile) PassesProxy(client model.Client, target model.Target) bool {
	return !p.HasKubeProxy() || !p.PodsBypassKubeProxy || client.Vantage != model.InPod || target.Route != model.ByClusterIP
}

// Proxy returns the cluster's service proxy. It is zero if the profile does not say what replaces kube-proxy.
func (p Profile) Proxy() ServiceProxy {
	if p.HasKubeProxy() {
		return ServiceProxy{Process: "kube-proxy", DaemonSet: cmp.Or(p.KubeProxy.DaemonSet, "kube-system/kube-proxy"), Healthz: true}
	}
	return p.ServiceProxy
}

// Owner returns the namespace and the name of the DaemonSet.
func (s ServiceProxy) Owner() (namespace, name string) {
	namespace, name, _ = strings.Cut(s.DaemonSet, "/")
	return namespace, name
}

var (
	// The kernel keeps 15 characters of a process's name.
	validProcess   = regexp.MustCompile(`^\w[\w.-]{0,14}$`)
	validDaemonSet = regexp.MustCompile(`^[a-z0-9-]+/[a-z0-9.-]+$`)
)

func (p Profile) validateProxy() error {
	problem := oneOf("proxyMode", p.ProxyMode, proxyModes())
	switch proxy := p.ServiceProxy; {
	case !p.HasKubeProxy() && !p.CNI.traits().servesServices:
		problem = at("proxyMode", "cni.name").errorf("with proxyMode none, nothing would serve Services: %s needs kube-proxy", p.CNI.Name)
	case proxy == ServiceProxy{}:
	case !validProcess.MatchString(proxy.Process):
		problem = cmp.Or(problem, at("serviceProxy.process", "serviceProxy").errorf(
			"serviceProxy.process %q must be a name of up to 15 characters, as `ps -o comm` shows it", proxy.Process))
	case !validDaemonSet.MatchString(proxy.DaemonSet):
		problem = cmp.Or(problem, at("serviceProxy.daemonSet", "serviceProxy").errorf(
			"serviceProxy.daemonSet %q must be written namespace/name", proxy.DaemonSet))
	}
	return problem
}
