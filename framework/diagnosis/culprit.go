package diagnosis

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/diagnosis/trace"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
)

// pinDown narrows a diagnosis to a rule, a setting or a process, where the survey singles one out, and says what to run next.
func (s survey) pinDown(ctx context.Context, d history.Diagnosis, f facts, state model.State) history.Diagnosis {
	// The proxy's own rules rightly drop the odd packet, and more while a Service changes. No others do.
	if match, does, explains := decidingRule(d, f); explains && (!f.duringChange && !f.rare || !ofKubernetes(match.Rule)) {
		d = s.blameRule(d, f, match, does)
	} else if !f.duringChange {
		d = s.narrow(ctx, d, f, state)
	}
	d.Next = cmp.Or(d.Next, s.usualNext(d, f))
	return d
}

func ofKubernetes(rule trace.Rule) bool {
	return rule.Table == "kube-proxy" || strings.HasPrefix(rule.Chain, "KUBE-")
}

func ofHostPort(rule trace.Rule) bool {
	return strings.HasPrefix(rule.Chain, "CNI-") || strings.HasPrefix(rule.Table, "cni_")
}

// narrow is for a failure that no traced rule explains.
func (s survey) narrow(ctx context.Context, d history.Diagnosis, f facts, state model.State) history.Diagnosis {
	if service, _ := state.Service(f.stream.Target.Service); d.Layer == RulesStale && state.FollowsPreferences {
		if unhinted, is := s.withoutHints(ctx, state.Namespace, service); is {
			return unhinted
		}
	}
	if s.proxies[d.Where].pod != nil && slices.Contains([]string{Undetermined, Misrouted, HealthCheck}, d.Layer) {
		return s.blameProxyPod(d, f)
	}
	switch d.Layer {
	case RulesStale, RulesLate, Misrouted, Affinity, HealthCheck, SourceRanges, ConntrackStale:
		return s.blameProxy(ctx, d, f, state)
	case ForwardingOff:
		d.Culprit = "net." + strings.ToLower(string(f.stream.Target.Family())) + ".conf.eth0.forwarding"
		d.Evidence += ": " + d.Culprit + " is 0"
		return d
	case DNS:
		return s.blameReplica(ctx, d, f)
	case Undetermined, PodNetwork, LocalPath, LargePackets:
		return s.blameKernel(d, f)
	default:
		return d
	}
}

// decidingRule returns the traced rule that does what the probes found wrong, and says what it does.
func decidingRule(d history.Diagnosis, f facts) (match trace.Match, does string, found bool) {
	requests := f.passages.Where(func(p trace.Passage) bool { return !p.Reply && !p.Wrapped })
	switch {
	case f.violation == check.Stranger || f.violation == check.StaleBackend:
		// The proxy's own rule would be there for right answers too.
		match, found = requests.Commonest(func(r trace.Rule) bool { return r.RewritesDestination() && !ofKubernetes(r) && !ofHostPort(r) })
		return match, "sent to the wrong pod", found
	case d.Layer == HealthCheck:
		match, found = requests.Commonest(trace.Rule.RewritesDestination)
		return match, "sent elsewhere", found
	case d.Layer == SourceRanges:
		match, found = requests.Commonest(func(r trace.Rule) bool { return strings.HasPrefix(r.Chain, "KUBE-FW-") })
		return match, "let in", found
	case d.Layer == NotMasqueraded:
		match, found = requests.Commonest(func(r trace.Rule) bool { return r.Chain == "POSTROUTING" && r.Table == "nat" && r.Verdict == "accept" })
		return match, "kept from being masqueraded", found
	case f.violation == check.WrongSource:
		match, found = requests.Where(func(p trace.Passage) bool { return p.Source == f.lastMiss.SeenFrom }).Commonest(trace.Rule.RewritesSource)
		return match, "given the source " + f.lastMiss.SeenFrom.String(), found
	case f.violation == check.Unanswered && slices.Contains(lossLayers, d.Layer):
		match, found = f.passages.Commonest(trace.Rule.Drops)
		return match, "dropped", found
	default:
		return match, "", false
	}
}

// lossLayers are those that say only where requests go missing. Where the slices or the proxy's rules are wrong, the rule
// that drops them is no more than a symptom.
var lossLayers = []string{Undetermined, PodNetwork, LocalPath, LargePackets, DNS, ConntrackStale, ConntrackLost}

func (s survey) blameRule(d history.Diagnosis, f facts, match trace.Match, does string) history.Diagnosis {
	packets := "requests"
	if match.Reply {
		packets = "replies"
	}
	evidence := fmt.Sprintf("%s are %s by %s", packets, does, match.Rule)
	switch {
	case f.violation == check.WrongSource:
		d.Layer = SourceRewritten
	case f.violation == check.Stranger || f.violation == check.StaleBackend:
		d.Layer = Misrouted
	case f.violation != check.Unanswered || d.Layer == NotMasqueraded:
		evidence = d.Evidence + "; " + evidence
	case d.Layer == Undetermined || d.Layer == ConntrackStale || d.Layer == ConntrackLost:
		d.Layer = Dropped
	}
	rule := match.Rule
	return history.Diagnosis{
		Layer: d.Layer, Where: match.Node, Evidence: evidence, Culprit: rule.String(),
		Next: s.onNode(match.Node, "nft", "list", "chain", rule.Family, rule.Table, rule.Chain),
	}
}

// blameProxy names the process if something is wrong with that, and otherwise a rule in which it differs from its peers.
func (s survey) blameProxy(ctx context.Context, d history.Diagnosis, f facts, state model.State) history.Diagnosis {
	p := s.cluster.Profile
	if !p.PassesProxy(f.stream.Client, f.stream.Target) { // the process that was looked at has no part in it
		return d
	}
	process := p.Proxy().Process
	if wrong := troubles(s.proxies, d.Where, syncTimesOf(p)); len(wrong) > 0 {
		d.Culprit = process
		d.Evidence += "; " + process + " " + strings.Join(wrong, ", and ")
		return d
	}
	service, _ := state.Service(f.stream.Target.Service)
	if odd, differs := oddRule(ctx, s, d.Where, state.Namespace, service, f.stream.Target.Family()); differs {
		d.Culprit = odd.what
		d.Evidence += "; " + odd.evidence
	}
	if s.proxies[d.Where].state != "" {
		d.Evidence += "; " + process + " is running, and shows no trouble"
	}
	return d
}

// blameReplica names the DNS pod whose own answers are wrong.
func (s survey) blameReplica(ctx context.Context, d history.Diagnosis, f facts) history.Diagnosis {
	server := f.stream.Target.Lookup.Server.Addr()
	if d.Where != model.DNSAt(server) {
		return d
	}
	replicas, _ := s.cluster.DNSPods(ctx) // none is then named
	for _, pod := range replicas {
		if slices.Contains(cluster.PodAddresses(&pod), server) {
			d.Culprit = pod.Name
			d.Evidence += fmt.Sprintf("; that is %s, on %s", pod.Name, pod.Spec.NodeName)
			d.Next = s.kubectl("logs", "--namespace", pod.Namespace, pod.Name)
		}
	}
	return d
}
