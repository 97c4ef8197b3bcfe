// Package diagnosis says at which layer, and on which node, failed traffic went wrong. It never changes a verdict,
// and where the evidence does not settle the matter it says so.
package diagnosis

import (
	"fmt"
	"net/netip"
	"slices"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/diagnosis/trace"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
)

// The layers.
const (
	NoEndpoints     = "no endpoints"
	SliceStale      = "slice stale"
	DNS             = "DNS"
	PodNotListening = "pod not listening"
	LoopbackOnly    = "pod listening only on loopback"
	WrongTargetPort = "wrong target port"
	LocalPath       = "node cannot reach its own pods"
	PodNetwork      = "pod network broken"
	RulesStale      = "rules stale"
	ConntrackStale  = "conntrack stale"
	ConntrackLost   = "conntrack lost"
	BackendLapsed   = "backend lapsed"
	Settings        = "control plane settings"
	RulesLate       = "rules late or bypassed"
	NotMasqueraded  = "not masqueraded"
	ForwardingOff   = "forwarding off"
	LargePackets    = "large packets lost"
	Affinity        = "affinity"
	HealthCheck     = "health check"
	Misrouted       = "misrouted"
	SourceRanges    = "source ranges not enforced"
	PolicyIgnored   = "policy not enforced"
	Dropped         = "dropped"
	Lost            = "lost"
	SourceRewritten = "source rewritten"
	KernelSetting   = "kernel setting"
	Undetermined    = "undetermined"
)

// facts are what is known about one failing stream, just after it failed.
type facts struct {
	stream    history.Stream
	violation check.Violation
	// via is the place that it failed through.
	via string
	// duringChange means that it failed while the cluster was rightly between two states, so what that shows now is no evidence.
	duringChange bool
	// recovered means that its probes have been right for a while, so no lasting fault explains the wrong ones.
	recovered bool
	// rare means that only a probe or two were wrong.
	rare bool
	// lastMiss is its last wrong probe, if it had one.
	lastMiss history.Sample
	// admitted means that it was answered, although its client is forbidden: by a NetworkPolicy if policed is set, and
	// otherwise by the Service's source ranges.
	admitted, policed bool
	// lookupsLost means that some of its look-ups got neither records nor a denial.
	lookupsLost bool
	// wanted are the backends that must answer it, and tolerated all that its Service's rules may rightly name.
	wanted, tolerated []netip.AddrPort

	slicesStale, slicesEmpty, selectsNothing bool
	paths                                    []path
	// lapsed are the wanted backends that had been ready, and were unready or restarted as it failed.
	lapsed model.Pods
	// flowMoved means that some held flow through the same node changed backend. This one may only have lost a reply.
	flowMoved bool
	// rules and flows are the backends that the node's rules name, and that conntrack holds this client's flows to.
	// They are nil if they could not be read.
	rules, flows []netip.AddrPort
	// unmasqueraded are those of the flows' backends that will reply straight to the client.
	unmasqueraded []netip.AddrPort
	// unrouted means that conntrack has an entry for the target that leads to no backend.
	unrouted bool
	// forwardingOff means that the node does not forward what arrives from outside.
	forwardingOff bool
	// clusterIP is its Service's first address and port, if that has any.
	clusterIP netip.AddrPort
	// backends are those that the model lets answer it.
	backends []model.Backend
	// passages are the ways that its packets were seen to take.
	passages trace.Passages
}

// path is how direct probes to one backend ended. An outcome is empty if they could not be sent, or were mixed.
type path struct {
	pod                  model.Pod
	port                 uint16
	fromOwnNode, fromVia history.Outcome
	// answersOthers means that some node other than its own was answered. failsOthers means that several were not, and none was.
	answersOthers, failsOthers bool
	// listening is where the pod has sockets, if it refused its own node and they could be read.
	listening []netip.AddrPort
}

// refusal tells apart the reasons for which a pod refuses its own node.
func (p path) refusal() (layer, evidence string) {
	onPort := slices.DeleteFunc(slices.Clone(p.listening), func(socket netip.AddrPort) bool { return socket.Port() != p.port })
	switch {
	case len(onPort) > 0 && !slices.ContainsFunc(onPort, func(socket netip.AddrPort) bool { return !socket.Addr().IsLoopback() }):
		return LoopbackOnly, fmt.Sprintf("%s listens at %v", p.pod.Name, onPort)
	case len(onPort) == 0 && len(p.listening) > 0:
		return WrongTargetPort, fmt.Sprintf("%s listens at %v, and not on port %d", p.pod.Name, p.listening, p.port)
	default:
		return PodNotListening, p.pod.Name + " refuses its own node"
	}
}

// decide takes first what the probes themselves prove, and then what the cluster shows.
func decide(f facts) history.Diagnosis {
	switch {
	case f.violation == check.Stranger:
		return found(Misrouted, f.via, "it takes a Service's traffic to a pod that was never its own")
	case f.violation == check.AffinityStuck:
		return found(Affinity, f.via, "it keeps idle clients with their backends beyond the time-out")
	case f.violation == check.TooSlow:
		return found(Undetermined, f.via, "its requests are answered, but slowly")
	case f.admitted && f.policed:
		return found(PolicyIgnored, f.lastMiss.Backend.Node, "a pod there answers a client that its NetworkPolicy denies")
	case f.admitted:
		return found(SourceRanges, f.via, "%s answers a client that its loadBalancerSourceRanges forbid", f.stream.Target.Service)
	case f.lookupsLost:
		return found(DNS, f.via, "look-ups get neither records nor a denial")
	case f.duringChange && len(f.lapsed) > 0:
		return backendLapsed(f.lapsed[0])
	case f.duringChange:
		return found(Undetermined, f.via, "probes failed while the cluster was changing, and what it shows afterwards cannot say why")
	default:
		return decideInCluster(f)
	}
}

// decideInCluster works from the API outwards, as a fault in one layer makes those after it look wrong too.
func decideInCluster(f facts) history.Diagnosis {
	via := f.via
	// This comes before the slices: kubelet's probes take that path, so it is what empties them.
	for _, p := range f.paths {
		if p.answersOthers && p.fromOwnNode != history.Answered && p.fromOwnNode != "" {
			return found(LocalPath, p.pod.Node, "%s answers other nodes, but direct probes from its own end as %q", p.pod.Name, p.fromOwnNode)
		}
	}
	switch service := f.stream.Target.Service; {
	case f.selectsNothing && f.violation == check.Unanswered:
		return found(NoEndpoints, "the API", "the selector of %s matches no pod", service)
	case len(f.lapsed) > 0: // the slices are right to drop such a pod, and so is whatever follows them
	case f.slicesStale && f.slicesEmpty:
		return found(NoEndpoints, "the API", "the EndpointSlices of %s list no ready pod", service)
	case f.slicesStale:
		return found(SliceStale, "the API", "the EndpointSlices of %s do not list the right pods", service)
	case f.violation == check.WrongRecords:
		return found(DNS, via, "the EndpointSlices of %s are right, and its answers are not", service)
	case f.violation == check.WrongStatus && service != "":
		return found(HealthCheck, via, "the EndpointSlices of %s are right, and its health check's answers are not", service)
	}

	for _, p := range f.paths {
		switch {
		case p.fromOwnNode == history.Refused:
			layer, evidence := p.refusal()
			return found(layer, p.pod.Node, "%s", evidence)
		case p.fromOwnNode == history.Answered && p.failsOthers:
			return found(PodNetwork, p.pod.Node, "%s answers its own node, but direct probes from no other", p.pod)
		case p.fromOwnNode == history.Answered && p.fromVia != history.Answered && p.fromVia != "":
			return found(PodNetwork, via, "%s answers its own node, but direct probes from %s end as %q", p.pod, via, p.fromVia)
		}
	}
	if len(f.lapsed) > 0 {
		return backendLapsed(f.lapsed[0])
	}
	return decideInProxy(f)
}

func backendLapsed(pod model.Pod) history.Diagnosis {
	return found(BackendLapsed, pod.Node, "%s had been ready and should have gone on serving, but was unready or restarted", pod.Name)
}

func found(layer, where, format string, args ...any) history.Diagnosis {
	return history.Diagnosis{Layer: layer, Where: where, Evidence: fmt.Sprintf(format, args...)}
}
