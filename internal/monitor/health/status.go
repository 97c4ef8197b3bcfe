package health

import (
	"slices"

	"github.com/netdrill/netdrill/framework/check"
)

// SchemaVersion is that of Status as JSON.
const SchemaVersion = 1

// Status is what the monitor knows at one moment.
type Status struct {
	SchemaVersion int           `json:"schemaVersion"`
	Verdict       check.Verdict `json:"verdict"`
	// Rounds counts those that have ended since this controller took the lead.
	Rounds int `json:"rounds"`
	// RoundSeconds is how long a round takes, and AgeSeconds how long ago the last one ended.
	RoundSeconds float64         `json:"roundSeconds"`
	AgeSeconds   float64         `json:"ageSeconds"`
	Stalls       []Stall         `json:"stalls"`
	Nodes        []NodeStatus    `json:"nodes"`
	Watched      []WatchedStatus `json:"watched"`
}

// State is what a node is found to be.
type State string

// The states.
const (
	// Healthy means that it followed the canary in time, on every path.
	Healthy State = "healthy"
	// Stale means that its proxy has stopped following, while a peer's has not.
	Stale State = "stale"
	// Broken means that it reaches neither backends nor DNS, or not one of them, while its peers do.
	Broken State = "broken"
	// Lagging means that it missed a deadline or lost a probe, and is not yet known to be worse.
	Lagging State = "lagging"
	// Silent means that its agent gave no report.
	Silent State = "silent"
	// Unknown means that the last rounds proved nothing of it.
	Unknown State = "unknown"

	// These stand in for any state but Healthy, and raise no alert.
	Joining  State = "joining"
	Draining State = "draining"
	Down     State = "down"
	Excluded State = "excluded"
)

// NodeStatus is one node's.
type NodeStatus struct {
	Name  string `json:"name"`
	State State  `json:"state"`
	// Seconds is how long it has been stale, broken or silent.
	Seconds float64 `json:"seconds,omitempty"`
	// LatencySeconds is how long it took to follow the canary in the last round, if it did.
	LatencySeconds float64 `json:"latencySeconds,omitempty"`
	Detail         string  `json:"detail,omitempty"`
	// Unreachable has the watched Services to which it cannot connect, and how that fails.
	Unreachable map[string]string `json:"unreachable,omitempty"`
}

// Part is something that all nodes depend on to follow the canary.
type Part string

// The parts, in the order in which a change passes them.
const (
	// Backends are the monitor's own pods.
	Backends Part = "backends"
	// API is the API server, which must take the change.
	API Part = "api"
	// Endpoints is the controller that writes EndpointSlices.
	Endpoints Part = "endpoints"
	// These are at fault where a path is wrong on too many nodes to blame any one.
	Proxies    Part = "proxies"
	PodNetwork Part = "pod-network"
	DNS        Part = "dns"
)

// Parts returns them all.
func Parts() []Part { return []Part{Backends, API, Endpoints, Proxies, PodNetwork, DNS} }

// Stall is a part that does not do its work.
type Stall struct {
	Part    Part    `json:"part"`
	Seconds float64 `json:"seconds"`
	Detail  string  `json:"detail"`
	// Proven means that the cluster is at fault, and has been for too long.
	Proven bool `json:"proven"`
}

// WatchedStatus is that of a user's Service.
type WatchedStatus struct {
	Service string `json:"service"`
	// Problem says why it cannot be probed, if it cannot.
	Problem string `json:"problem,omitempty"`
}

// conclude passes only if some node is healthy, and nothing is in doubt.
func (s Status) conclude() check.Verdict {
	verdict := check.Pass
	for _, node := range s.Nodes {
		verdict = check.Worse(verdict, node.verdict())
	}
	if slices.ContainsFunc(s.Stalls, func(stall Stall) bool { return stall.Proven }) {
		return check.Fail
	}
	noneHealthy := !slices.ContainsFunc(s.Nodes, func(node NodeStatus) bool { return node.State == Healthy })
	if noneHealthy || len(s.Stalls) > 0 || slices.ContainsFunc(s.Watched, func(w WatchedStatus) bool { return w.Problem != "" }) {
		return check.Worse(verdict, check.Inconclusive)
	}
	return verdict
}

func (n NodeStatus) verdict() check.Verdict {
	switch {
	case n.State == Stale, n.State == Broken, len(n.Unreachable) > 0:
		return check.Fail
	case n.State == Lagging, n.State == Silent, n.State == Unknown:
		return check.Inconclusive
	default:
		return check.Pass
	}
}
