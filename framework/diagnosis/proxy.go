package diagnosis

import (
	"net/netip"
	"slices"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
)

// decideInProxy is for traffic whose EndpointSlices are right, and whose backends show no fault.
func decideInProxy(f facts) history.Diagnosis {
	via := f.via
	if f.stream.Target.Service == "" {
		return found(Undetermined, via, "the traffic is for no Service of the scenario's, and no direct probe shows a fault")
	}
	if f.rules == nil {
		return found(Undetermined, via, "the EndpointSlices are right, and no rules could be compared with them")
	}
	if extra := without(f.rules, f.tolerated); len(extra) > 0 {
		return found(RulesStale, via, "the EndpointSlices are right, but its rules still lead to %v", extra)
	}
	if missing := without(f.wanted, f.rules); len(missing) > 0 {
		return found(RulesStale, via, "the EndpointSlices are right, but its rules do not lead to %v", missing)
	}
	// Closed TCP connections leave their entries behind, and no proxy is meant to remove those of open ones.
	heldUDP := f.stream.Held && f.stream.Target.Protocol == model.UDP
	if stale := without(f.flows, f.tolerated); heldUDP && len(stale) > 0 {
		return found(ConntrackStale, via, "its rules are current, but conntrack still takes the flow to %v", stale)
	}
	remote := slices.IndexFunc(f.paths, func(p path) bool {
		return p.pod.Node != via && p.pod.Node != "" && slices.Contains(f.unmasqueraded, netip.AddrPortFrom(p.pod.Address, p.port))
	})
	smallOnesPass := len(f.paths) > 0 && !slices.ContainsFunc(f.paths, func(p path) bool { return p.fromVia != history.Answered })
	stillUnanswered := f.violation == check.Unanswered && !f.recovered
	switch {
	case f.stream.Client.Vantage == model.Outside && f.forwardingOff:
		return found(ForwardingOff, via, "its rules are current, but its kernel does not forward what arrives on eth0")
	case f.stream.Client.Vantage == model.Outside && remote >= 0:
		return found(NotMasqueraded, via, "it forwards to another node's pod from the client's own address, so the reply does not come back through it")
	case stillUnanswered && f.stream.Size > 0 && smallOnesPass:
		return found(LargePackets, via, "its rules are current and small probes reach every backend, but requests of %d bytes are lost", f.stream.Size)
	case stillUnanswered && f.stream.Held && f.unrouted && !f.flowMoved:
		return found(ConntrackStale, via, "its rules are current, but conntrack still has the flow from when it led to no backend")
	case f.violation == check.LeftCluster || f.violation == check.MissingBackend:
		return found(RulesLate, via, "its rules name the right backends now, but the probes did not follow them by the deadline")
	case f.flowMoved:
		return found(ConntrackLost, via, "its rules name the right backends, but a held flow was routed anew")
	case f.violation == check.AffinityBroken:
		return found(Affinity, via, "its rules name the right backends, but it does not keep a client with one")
	default:
		return found(Undetermined, via, "the EndpointSlices are right, its rules name the right backends, and no direct probe shows a fault")
	}
}

func without[T comparable](all, some []T) []T {
	return slices.DeleteFunc(slices.Clone(all), func(item T) bool { return slices.Contains(some, item) })
}
