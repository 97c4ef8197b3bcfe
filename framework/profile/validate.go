package profile

import (
	"cmp"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/internal/base/yamlfile"
)

// MostBackgroundServices leaves some of the usual 65,536 cluster IPs for the scenarios.
const MostBackgroundServices = 60_000

const (
	minWorkers = 2 // traffic must be able to cross from one worker to another
	maxWorkers = 20
	// renewalsPerLease is how often kubelet renews its lease within the lease's duration.
	renewalsPerLease = 4

	validNameInWords = "up to 63 letters, digits, dots, dashes and underscores"
)

var (
	// A name becomes a folder's, so it may hold nothing that a path would read.
	validName    = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,62}$`)
	validVersion = regexp.MustCompile(`^v?[1-9]\d{0,3}\.\d{1,4}(\.\d{1,4})?$`)
)

// validate returns the first mistake.
func (p Profile) validate(scenarios []string) error {
	if !validName.MatchString(p.Name) {
		return at("name").errorf("name %q must be %s", p.Name, validNameInWords)
	}
	if err := p.Nodes.validate(); err != nil {
		return err
	}
	problems := []error{
		validateVersion("kubernetes", strings.ToLower(p.Kubernetes)),
		p.validateKubernetes(),
		p.CNI.validate(),
		p.validateFamily(),
		p.validateSubnets(),
		p.validateBackground(),
		p.validateKubeProxy(),
		p.validateProxy(),
		atLeast("timings", reflect.ValueOf(p.Timings), time.Millisecond),
		atLeast("deadlines", reflect.ValueOf(p.Limits), 0),
		p.Timings.validate(),
	}
	for i, setup := range p.NodeSetup {
		problems = append(problems, setup.validate(yamlfile.Item("nodeSetup", i), p.Nodes))
	}
	for i, patch := range p.KubeadmPatches {
		problems = append(problems, validateKubeadmPatch(yamlfile.Item("kubeadmPatches", i), patch))
	}
	for i, deviation := range p.KnownDeviations {
		problems = append(problems, deviation.validate(yamlfile.Item("knownDeviations", i), scenarios))
	}
	return cmp.Or(problems...)
}

func (p Profile) validateFamily() error {
	if p.Has(model.IPv6) && !p.CNI.traits().ipv6 {
		return at("ipFamily", "cni.name").errorf("the built-in %s is set up for IPv4 only: choose %s, or bring manifests or a chart", p.CNI.Name, PTP)
	}
	if p.IPFamily == IPv6 && p.Nodes.ControlPlanes > 1 {
		return at("ipFamily", "nodes.controlPlanes").errorf("the balancer before several control planes needs IPv4: choose ipFamily %s, or one control plane", Dual)
	}
	return oneOf("ipFamily", p.IPFamily, []string{IPv4, IPv6, Dual})
}

func (p Profile) validateBackground() error {
	if n := p.BackgroundServices; n < 0 || n > MostBackgroundServices {
		return at("backgroundServices").errorf("backgroundServices must be from 0 to %d, not %d", MostBackgroundServices, n)
	}
	return nil
}

func (n Nodes) validate() error {
	if n.Workers < minWorkers || n.Workers > maxWorkers {
		return at("nodes.workers").errorf("nodes.workers must be from %d to %d, not %d", minWorkers, maxWorkers, n.Workers)
	}
	if !slices.Contains([]int{0, 1, 3, 5}, n.ControlPlanes) {
		return at("nodes.controlPlanes").errorf("nodes.controlPlanes must be 1, 3 or 5, as etcd needs a majority, not %d", n.ControlPlanes)
	}
	for i, zone := range n.Zones {
		if zone == "" || len(validation.IsValidLabelValue(zone)) > 0 {
			return at(yamlfile.Item("nodes.zones", i)).errorf("the zone %q must be %s, with a letter or digit at each end", zone, validNameInWords)
		}
	}
	return nil
}

func (t Timings) validate() error {
	switch heartbeat := t.NodeLease / renewalsPerLease; {
	case t.NodeLease%time.Second != 0:
		return at("timings.nodeLease").errorf("timings.nodeLease must be whole seconds, not %s", t.NodeLease)
	case t.Toleration%time.Second != 0:
		return at("timings.toleration").errorf("timings.toleration must be whole seconds, not %s", t.Toleration)
	case t.MinSyncPeriod > t.SyncPeriod:
		return at("timings.minSyncPeriod", "timings.syncPeriod").errorf(
			"timings.minSyncPeriod %s may not exceed timings.syncPeriod %s", t.MinSyncPeriod, t.SyncPeriod)
	case t.NodeMonitorGrace <= heartbeat:
		return at("timings.nodeMonitorGrace", "timings.nodeLease").errorf(
			"timings.nodeMonitorGrace %s must exceed the heartbeat, %s (a quarter of nodeLease), or healthy nodes are declared lost",
			t.NodeMonitorGrace, heartbeat)
	}
	return nil
}

func (s NodeSetup) validate(key string, nodes Nodes) error {
	if len(s.Nodes) == 0 || strings.TrimSpace(s.Run) == "" {
		return at(key).errorf("a nodeSetup item needs both nodes and run")
	}
	valid := append(nodes.Names(), allNodes)
	for i, node := range s.Nodes {
		if err := oneOf(yamlfile.Item(key+".nodes", i), node, valid); err != nil {
			return err
		}
	}
	return nil
}

// validateKubeadmPatch exists because kind silently ignores a patch whose kind it does not know.
func validateKubeadmPatch(key, patch string) error {
	var header struct{ Kind string }
	if err := yaml.Unmarshal([]byte(patch), &header); err != nil {
		return at(key).errorf("in this kubeadm patch: %w", err)
	}
	return oneOf(key+".kind", header.Kind, kubeadmKinds)
}

func validateVersion(key, version string) error {
	if version != "" && !validVersion.MatchString(version) {
		return at(key).errorf("%q is not a version: write it like 1.37 or v1.37.2", version)
	}
	return nil
}

// atLeast checks every field of a struct of durations.
func atLeast(section string, durations reflect.Value, least time.Duration) error {
	for field, value := range durations.Fields() {
		if key, got := section+"."+field.Tag.Get("yaml"), time.Duration(value.Int()); got < least {
			return at(key).errorf("%s must be positive, not %s", key, got)
		}
	}
	return nil
}
