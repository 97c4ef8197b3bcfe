package probe

import (
	"slices"

	"github.com/netdrill/netdrill/framework/model"
)

// From chooses which clients probe.
type From struct {
	vantages     []model.Vantage
	only, except []string
	// The outside host's addresses from first up to, but not including, last.
	first, last int
	steered     bool
	backends    model.Pods
}

// FromPods is a pod on each node.
func FromPods() From { return From{vantages: []model.Vantage{model.InPod}} }

// FromNodes is each node's own network.
func FromNodes() From { return From{vantages: []model.Vantage{model.OnNode}} }

// FromInside is both of those.
func FromInside() From { return From{vantages: []model.Vantage{model.InPod, model.OnNode}} }

// FromOutside is a host on the nodes' network that is no part of the cluster.
func FromOutside() From { return FromOutsideAddresses(1) }

// FromOutsideAddresses is that host as many clients, each with an address of its own.
func FromOutsideAddresses(count int) From { return From{last: count} }

// FromOtherOutsideAddresses is as many again, none of which is among the first few.
func FromOtherOutsideAddresses(count, few int) From { return From{first: few, last: few + count} }

// FromOutsideSteered is that host as one client for each node, whose routes take external addresses to that node.
func FromOutsideSteered() From { return From{steered: true} }

// FromBackends is pods of a workload that is also a client.
func FromBackends(pods model.Pods) From { return From{backends: pods} }

// On keeps only the clients on some nodes.
func (f From) On(nodes ...string) From {
	f.only = nodes
	return f
}

// Except leaves out the clients on some nodes.
func (f From) Except(nodes ...string) From {
	f.except = nodes
	return f
}

func (f From) includes(node string) bool {
	return (f.only == nil || slices.Contains(f.only, node)) && !slices.Contains(f.except, node)
}
