package profile

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/netdrill/netdrill/internal/spelling"
)

const (
	minWorkers = 2 // traffic must be able to cross from one worker to another
	maxWorkers = 20
	// renewalsPerLease is how often kubelet renews its lease within the lease's duration.
	renewalsPerLease = 4
)

// A name becomes a folder's, so it may hold nothing that a path would read.
var validName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,62}$`)

func (p Profile) validate() error {
	if !validName.MatchString(p.Name) {
		return fmt.Errorf("name %q must be up to 63 letters, digits, dots, dashes and underscores", p.Name)
	}
	if p.Nodes.Workers < minWorkers || p.Nodes.Workers > maxWorkers {
		return fmt.Errorf("nodes.workers must be from %d to %d, not %d", minWorkers, maxWorkers, p.Nodes.Workers)
	}
	if !slices.Contains([]int{0, 1, 3, 5}, p.Nodes.ControlPlanes) {
		return fmt.Errorf("nodes.controlPlanes must be 1, 3 or 5, as etcd needs a majority, not %d", p.Nodes.ControlPlanes)
	}
	return cmp.Or(
		oneOf("cni.name", p.CNI.Name, embedded("cni")),
		oneOf("proxyMode", p.ProxyMode, []string{"iptables", "nftables"}),
		atLeast("timings", reflect.ValueOf(p.Timings), time.Millisecond),
		atLeast("deadlines", reflect.ValueOf(p.Limits), 0),
		p.Timings.validate(),
		p.validateNodeSetup(),
		p.validateKubeadmPatches(),
		p.validateDeviations(),
	)
}

func (t Timings) validate() error {
	switch heartbeat := t.NodeLease / renewalsPerLease; {
	case t.NodeLease%time.Second != 0 || t.Toleration%time.Second != 0:
		return errors.New("timings.nodeLease and timings.toleration must be whole seconds")
	case t.MinSyncPeriod > t.SyncPeriod:
		return fmt.Errorf("timings.minSyncPeriod %s may not exceed timings.syncPeriod %s", t.MinSyncPeriod, t.SyncPeriod)
	case t.NodeMonitorGrace <= heartbeat:
		return fmt.Errorf("timings.nodeMonitorGrace %s must exceed the heartbeat, %s (a quarter of nodeLease), or healthy nodes are declared lost",
			t.NodeMonitorGrace, heartbeat)
	}
	return nil
}

func (p Profile) validateNodeSetup() error {
	for i, setup := range p.NodeSetup {
		if len(setup.Nodes) == 0 || strings.TrimSpace(setup.Run) == "" {
			return fmt.Errorf("nodeSetup item %d needs both nodes and run", i+1)
		}
		for _, node := range setup.Nodes {
			if err := oneOf("nodeSetup node", node, append(p.Nodes.Names(), allNodes)); err != nil {
				return err
			}
		}
	}
	return nil
}

// validateKubeadmPatches exists because kind silently ignores a patch whose kind it does not know.
func (p Profile) validateKubeadmPatches() error {
	kinds := []string{"ClusterConfiguration", "InitConfiguration", "JoinConfiguration", "KubeletConfiguration", "KubeProxyConfiguration"}
	for i, patch := range p.KubeadmPatches {
		var header struct{ Kind string }
		if err := yaml.Unmarshal([]byte(patch), &header); err != nil {
			return fmt.Errorf("kubeadmPatches item %d: %w", i+1, err)
		}
		if err := oneOf("kubeadmPatches kind", header.Kind, kinds); err != nil {
			return err
		}
	}
	return nil
}

func oneOf(key, value string, valid []string) error {
	if slices.Contains(valid, value) {
		return nil
	}
	return fmt.Errorf("unknown %s %q; %s", key, value, spelling.Hint(value, valid))
}

// atLeast checks every field of a struct of durations.
func atLeast(section string, durations reflect.Value, least time.Duration) error {
	for field, value := range durations.Fields() {
		if got := time.Duration(value.Int()); got < least {
			return fmt.Errorf("%s.%s must be positive, not %s", section, field.Tag.Get("yaml"), got)
		}
	}
	return nil
}
