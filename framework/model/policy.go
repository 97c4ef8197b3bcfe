package model

import (
	"net/netip"
	"slices"
)

// Policy is a NetworkPolicy that limits who may open connections to some pods, at any of their ports.
type Policy struct {
	Name     string            `json:"name"`
	Selector map[string]string `json:"selector"`
	// FromPods are selectors for the pods of its own namespace that it admits.
	FromPods []map[string]string `json:"fromPods,omitempty"`
	// FromRanges hold the clients outside the cluster that it admits.
	FromRanges []netip.Prefix `json:"fromRanges,omitempty"`
}

// policiesOn returns those that isolate a pod.
func (s State) policiesOn(pod Pod) []Policy {
	return where(s.Policies, func(p Policy) bool { return pod.matches(p.Selector) })
}

// denies reports whether policies keep a client from a pod. None may keep out the pod's own node.
func (s State) denies(client Client, pod Pod) bool {
	policies := s.policiesOn(pod)
	if len(policies) == 0 || client.Vantage == OnNode && client.Node == pod.Node {
		return false
	}
	return !slices.ContainsFunc(policies, func(p Policy) bool { return s.admittedBy(p, client) })
}

func (s State) admittedBy(policy Policy, client Client) bool {
	if client.Vantage == Outside {
		return slices.ContainsFunc(policy.FromRanges, func(admitted netip.Prefix) bool { return admitted.Contains(client.Address) })
	}
	sender, ofNamespace := find(s.Pods, func(pod Pod) bool { return pod.Name == client.Pod })
	return ofNamespace && slices.ContainsFunc(policy.FromPods, sender.matches)
}

// policed returns an expectation as the policies leave it. Where they deny only some backends, Unknown says so.
func (s State) policed(client Client, expected Expectation) Expectation {
	if expected.Serves() && !slices.ContainsFunc(expected.Backends, func(b Backend) bool { return !s.denies(client, b.Pod) }) {
		return Expectation{Absence: Dropped, Forbidden: true, Why: "a NetworkPolicy denies the client"}
	}
	return expected
}

// unknownPolicing says why policies leave it open what a client must see, or returns "".
func (s State) unknownPolicing(client Client, target Target) string {
	if len(s.Policies) == 0 {
		return ""
	}
	unpoliced := s
	unpoliced.Policies = nil
	backends := unpoliced.Expect(client, target).Backends
	isolated := where(backends, func(b Backend) bool { return len(s.policiesOn(b.Pod)) > 0 })
	denied := where(backends, func(b Backend) bool { return s.denies(client, b.Pod) })
	switch {
	case slices.ContainsFunc(isolated, func(b Backend) bool { return !slices.Equal(b.Sources, s.sendsFrom(client, target)) }):
		return "a NetworkPolicy may see the client's address or another"
	case client.Vantage == OnNode && len(denied) > 0:
		return "a NetworkPolicy may or may not bind another node"
	case len(denied) > 0 && len(denied) < len(backends):
		return "a NetworkPolicy denies only some of the backends"
	default:
		return ""
	}
}
