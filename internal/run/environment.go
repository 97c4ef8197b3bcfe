package run

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/internal/base/version"
	"github.com/netdrill/netdrill/internal/report"
	"github.com/netdrill/netdrill/internal/run/environment"
)

const environmentTimeout = 20 * time.Second

// declared returns the part of the environment that is known without a cluster. What only the profile says is marked.
func (p plan) declared() map[string]string {
	facts := map[string]string{}
	for name, value := range environment.Declared(p.profile) {
		facts[name] = value + " (assumed)"
	}
	facts["netdrill"] = version.Own()
	if p.onExisting() {
		facts["context"] = p.Existing.Context
	} else {
		facts["cni"] = p.profile.CNI.Name + " (assumed)"
	}
	return facts
}

// observation is what was read from a cluster that came up.
type observation struct {
	nodes       []report.Node
	environment map[string]string
	digests     map[string]string
	drift       []string
}

// observe reads the cluster. What cannot be read stays marked as assumed.
func (r *run) observe(ctx context.Context, reused bool) (observation, error) {
	ctx, cancel := cluster.WithTimeout(ctx, environmentTimeout)
	defer cancel()
	settings := environment.Settings(ctx, r.cluster)
	found := observation{nodes: nodesOf(r.cluster), environment: environment.Software(ctx, r.cluster)}
	found.digests = environment.Digests(ctx, r.cluster)
	maps.Copy(found.environment, settings)
	found.environment["nodes"] = strings.Join(r.cluster.NodeNames(), ", ")
	if r.onExisting() {
		return found, nil
	}

	// A profile's patches and scripts may override its own values, so the cluster as it booted is the measure.
	atBoot := environment.Declared(r.profile)
	if !reused {
		maps.Copy(atBoot, settings)
		return found, r.slot.RecordSettings(atBoot)
	}
	recorded, err := r.slot.RecordedSettings()
	maps.Copy(atBoot, recorded)
	found.drift = drift(atBoot, settings)
	return found, err
}

// drift says which of the settings that could be read are not as they were.
func drift(atBoot, now map[string]string) []string {
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(now)) {
		if now[name] != atBoot[name] {
			lines = append(lines, name+" is "+now[name]+", not "+atBoot[name])
		}
	}
	return lines
}

func nodesOf(c *cluster.Cluster) []report.Node {
	var nodes []report.Node
	for _, node := range c.Nodes {
		nodes = append(nodes, report.Node{Name: node.Name})
	}
	for _, node := range c.Unprobed {
		nodes = append(nodes, report.Node{Name: node.Name, Reason: node.Reason})
	}
	return nodes
}
