// Package profile reads and validates profiles: what kind of cluster to boot, and how fast it must be.
package profile

import (
	"slices"
	"time"

	"github.com/netdrill/netdrill/framework/model"
)

// Default is the profile of a run that names none.
const Default = "flannel-iptables"

// Profile describes one cluster under test.
type Profile struct {
	Name    string `json:"name"    yaml:"name"`
	Extends string `json:"extends" yaml:"extends"`

	Kubernetes string `json:"kubernetes" yaml:"kubernetes"`
	// One of these may bring Kubernetes, and then decides its version. The folder is absolute once it is loaded.
	NodeImage          string `json:"nodeImage,omitempty"          yaml:"nodeImage"`
	KubernetesBinaries string `json:"kubernetesBinaries,omitempty" yaml:"kubernetesBinaries"`

	// KindConfig is a kind config's file, which is absolute once it is loaded. What it says is in the other fields.
	KindConfig string  `json:"kindConfig,omitempty" yaml:"kindConfig"`
	Kind       Kind    `json:"-" yaml:"-"`
	Subnets    Subnets `json:"subnets,omitzero" yaml:"-"`

	CNI       CNI             `json:"cni"       yaml:"cni"`
	IPFamily  string          `json:"ipFamily"  yaml:"ipFamily"`
	ProxyMode string          `json:"proxyMode" yaml:"proxyMode"`
	KubeProxy KubeProxySource `json:"kubeProxy,omitzero" yaml:"kubeProxy"`
	// ServiceProxy is what stands in for kube-proxy when ProxyMode is NoKubeProxy.
	ServiceProxy ServiceProxy `json:"serviceProxy" yaml:"serviceProxy"`
	// PodsBypassKubeProxy says that the CNI itself routes what pods send to a cluster IP.
	PodsBypassKubeProxy bool `json:"podsBypassKubeProxy" yaml:"podsBypassKubeProxy"`

	// BackgroundServices is how many Services fill the cluster while it is tested.
	BackgroundServices int `json:"backgroundServices,omitempty" yaml:"backgroundServices"`

	Nodes   Nodes   `json:"nodes"        yaml:"nodes"`
	Timings Timings `json:"timings"      yaml:"timings"`
	Limits  Limits  `json:"deadlines"    yaml:"deadlines"`

	// These lists add to those of the profile that is extended.
	KubeadmPatches []string    `json:"kubeadmPatches" yaml:"kubeadmPatches"`
	NodeSetup      []NodeSetup `json:"nodeSetup"      yaml:"nodeSetup"`
	// An entry replaces an inherited one for the same scenario and claim.
	KnownDeviations []KnownDeviation `json:"knownDeviations" yaml:"knownDeviations"`
}

// The IP families. A dual-stack cluster has IPv4 first.
const (
	IPv4 = "ipv4"
	IPv6 = "ipv6"
	Dual = "dual"
)

// Families returns the cluster's IP families, the main one first.
func (p Profile) Families() []model.Family {
	switch p.IPFamily {
	case IPv6:
		return []model.Family{model.IPv6}
	case Dual:
		return []model.Family{model.IPv4, model.IPv6}
	default:
		return []model.Family{model.IPv4}
	}
}

// MainFamily returns the family of a Service that asks for none.
func (p Profile) MainFamily() model.Family { return p.Families()[0] }

// Has reports whether the cluster has an IP family.
func (p Profile) Has(family model.Family) bool { return slices.Contains(p.Families(), family) }

// DualStack reports whether the cluster has IPv6 beside IPv4.
func (p Profile) DualStack() bool { return p.IPFamily == Dual }

// Nodes sets the cluster's size and layout.
type Nodes struct {
	// ControlPlanes is 1 if it is left out.
	ControlPlanes int `json:"controlPlanes" yaml:"controlPlanes"`
	Workers       int `json:"workers"       yaml:"workers"`
	// Zones are given to the nodes in turn. There are two if it is left out.
	Zones []string `json:"zones,omitempty" yaml:"zones"`
}

// Timings are the cluster's settings from which deadlines follow.
type Timings struct {
	MinSyncPeriod     time.Duration `json:"minSyncPeriod"     yaml:"minSyncPeriod"`
	SyncPeriod        time.Duration `json:"syncPeriod"        yaml:"syncPeriod"`
	NodeLease         time.Duration `json:"nodeLease"         yaml:"nodeLease"`
	NodeStatusUpdate  time.Duration `json:"nodeStatusUpdate"  yaml:"nodeStatusUpdate"`
	NodeMonitorPeriod time.Duration `json:"nodeMonitorPeriod" yaml:"nodeMonitorPeriod"`
	NodeMonitorGrace  time.Duration `json:"nodeMonitorGrace"  yaml:"nodeMonitorGrace"`
	TaintInterval     time.Duration `json:"taintInterval"     yaml:"taintInterval"`
	Toleration        time.Duration `json:"toleration"        yaml:"toleration"`
}

// Limits replace derived deadlines. Zero means "derive it".
type Limits struct {
	Programming time.Duration `json:"programming" yaml:"programming"`
	NodeLoss    time.Duration `json:"nodeLoss"    yaml:"nodeLoss"`
	Replacement time.Duration `json:"replacement" yaml:"replacement"`
	DNS         time.Duration `json:"dns"         yaml:"dns"`
}

// NodeSetup is a shell script that runs as root in some nodes once the cluster is ready, and when one restarts.
type NodeSetup struct {
	Nodes []string `json:"nodes" yaml:"nodes"`
	Run   string   `json:"run"   yaml:"run"`
}
