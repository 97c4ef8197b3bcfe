package diagnosis

import (
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/profile"
)

// usualNext returns the command that shows most about a layer. It asks for nothing of the scenario's, which is gone by then.
func (s survey) usualNext(d history.Diagnosis, f facts) string {
	switch d.Layer {
	case NoEndpoints, SliceStale:
		return s.kubectl("logs", "--namespace", "kube-system", "--selector", "component=kube-controller-manager", "--tail", "50")
	case DNS:
		namespace, selector := s.cluster.DNS.Replicas()
		return s.kubectl("logs", "--namespace", namespace, "--selector", selector, "--prefix", "--tail", "50")
	case BackendLapsed, PodNotListening, LoopbackOnly, WrongTargetPort:
		return s.onNode(d.Where, "journalctl", "--unit", "kubelet", "--lines", "50")
	case RulesStale, RulesLate, Affinity, HealthCheck, SourceRanges:
		process := s.cluster.Profile.Proxy().Process
		return s.onNode(d.Where, "sh", "-c", "crictl logs --tail 50 $(crictl ps --all --latest --quiet --name "+process+")")
	case ConntrackStale, ConntrackLost:
		return s.onNode(d.Where, "conntrack", "--dump", "--proto", transport(f.stream.Target.Protocol))
	case ForwardingOff:
		return s.onNode(d.Where, "sysctl", "--all", "--pattern", "forwarding")
	case PodNetwork, LocalPath, LargePackets, Lost:
		return s.onNode(f.via, "ip", "-details", "-statistics", "link", "show")
	default:
		if s.cluster.Profile.CNI.Name == profile.Cilium { // whose drops no rule shows
			return s.onNode(d.Where, "sh", "-c", inCiliumAgent+" monitor --type drop")
		}
		return s.onNode(d.Where, "nft", "list", "ruleset")
	}
}

func (s survey) showSetting(o oddity) string {
	switch {
	case strings.HasPrefix(o.what, "net."):
		return s.onNode(o.node, "sysctl", o.what)
	case o.what == notrackRules:
		return s.onNode(o.node, "nft", "list", "ruleset")
	default:
		return s.onNode(o.node, "sh", "-c", "ip link show; tc -statistics qdisc show")
	}
}

// onNode returns a command line that runs a program on a node. Where there is no way in, it lists what runs there instead.
func (s survey) onNode(name string, args ...string) string {
	node, err := s.cluster.Node(name)
	switch {
	case err != nil:
		return s.kubectl("get", "pods", "--all-namespaces", "--output", "wide")
	case len(node.Enter) == 0:
		return s.kubectl("get", "pods", "--all-namespaces", "--output", "wide", "--field-selector", "spec.nodeName="+name)
	default:
		return shellescape.QuoteCommand(slices.Concat(node.Enter, args))
	}
}

func (s survey) kubectl(args ...string) string {
	command := []string{"kubectl", "--kubeconfig", s.cluster.Kubeconfig}
	if s.cluster.Context != "" {
		command = append(command, "--context", s.cluster.Context)
	}
	return shellescape.QuoteCommand(append(command, args...))
}
