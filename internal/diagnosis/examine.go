package diagnosis

import (
	"context"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
)

const timeout = 20 * time.Second

// Examine diagnoses the latest claim about traffic or a stage that failed, once for each node that it failed through.
// The cluster must still be as the scenario left it.
func Examine(ctx context.Context, c *cluster.Cluster, h *history.History, result check.Result) []history.Diagnosis {
	if diagnoses := evident(result); len(diagnoses) > 0 {
		return diagnoses
	}
	ctx, cancel := cluster.WithTimeout(ctx, timeout)
	defer cancel()
	for _, finding := range slices.Backward(result.Findings) {
		if finding.Verdict == check.Fail && (finding.Claim.Kind == history.HappensWithin || finding.Claim.Kind == history.HappensAfter) {
			return examineSettings(ctx, c)
		}
		if finding.Verdict != check.Fail || finding.Claim.Kind != history.Settles && finding.Claim.Kind != history.Serves {
			continue
		}
		if slices.ContainsFunc(h.Events, func(e history.Event) bool { return e.Kind == history.Action && e.At.After(finding.Claim.Made) }) {
			return []history.Diagnosis{{Layer: Undetermined, Where: "the cluster", Evidence: "the scenario has changed it since"}}
		}
		var diagnoses []history.Diagnosis
		examined := map[string]bool{}
		for i, detail := range finding.Details {
			if detail.Verdict == check.Fail && !examined[detail.Via] {
				examined[detail.Via] = true
				stream := h.Streams[finding.Claim.Streams[i]]
				f := gather(ctx, c, h, finding.Claim.State, stream)
				f.violation, f.slicesStale = detail.Violation, slices.Contains(finding.StaleSlices, stream.Target.Service)
				f.lapsed = lapsed(h, finding.Claim, stream)
				f.flowMoved = slices.ContainsFunc(finding.Details, func(other check.Detail) bool {
					return other.Via == detail.Via && (other.Violation == check.FlowMoved || slices.Contains(other.Also, check.FlowMoved))
				})
				if d := decide(f); !slices.Contains(diagnoses, d) {
					diagnoses = append(diagnoses, d)
				}
			}
		}
		return diagnoses
	}
	return nil
}

// Unanswered diagnoses why a stream does not now reach the pods that a state says it should.
func Unanswered(ctx context.Context, c *cluster.Cluster, h *history.History, state model.State, stream history.Stream) history.Diagnosis {
	ctx, cancel := cluster.WithTimeout(ctx, timeout)
	defer cancel()
	f := gather(ctx, c, h, state, stream)
	listed := h.ViewAt(h.Ended).Endpoints(stream.Target.Service)
	f.violation = check.Unanswered
	f.slicesStale = slices.ContainsFunc(f.paths, func(p path) bool { return !slices.Contains(listed, p.pod.UID) })
	return decide(f)
}

func gather(ctx context.Context, c *cluster.Cluster, h *history.History, state model.State, stream history.Stream) facts {
	view, target := h.ViewAt(h.Ended), stream.Target
	service := view.Service(target.Service)
	f := facts{
		stream: stream, slicesEmpty: len(view.Endpoints(target.Service)) == 0,
		selectsNothing: len(service.Selector) > 0 && len(service.Written) == 0 && len(view.Pods().Where(service.Selects)) == 0,
	}
	node, err := c.Node(stream.Via())
	if err != nil || target.Route == model.ByHealthCheck || target.Leader != "" { // no one node's rules lead to the answer
		return f
	}
	backends := state.Expect(stream.Client, target).Backends
	f.wanted = addresses(backends)
	// The rules may also name a replacement that has become ready since the claim, and the backends to which a Local
	// policy still sends the node's own traffic.
	state.Pods = view.Pods()
	own := model.Client{Vantage: model.OnNode, Node: node.Name}
	f.tolerated = slices.Concat(f.wanted, addresses(state.Expect(stream.Client, target).Backends), addresses(state.Expect(own, target).Backends))
	f.paths = probeDirectly(ctx, c, node.Name, backends, target.Protocol)

	f.rules = programmed(ctx, node, c.Profile.ProxyMode, target)
	family := strings.ToLower(string(target.Family()))
	forwarding, _ := node.Run(ctx, "sysctl", "--values", "net."+family+".conf.eth0.forwarding") // not known to be off, then
	f.forwardingOff = forwarding == "0"
	entries, _ := node.Run(ctx, "conntrack", "--dump", "--family", family, "--proto", transport(target.Protocol),
		"--orig-dst", target.Address.String(), "--dport", strconv.Itoa(int(target.Port))) // none, then
	f.flows, f.unmasqueraded = tracked(entries, target), repliedTo(stream.Client.Address, entries)
	f.unrouted = slices.Contains(f.unmasqueraded, target.AddrPort())
	return f
}

func lapsed(h *history.History, claim history.Claim, stream history.Stream) (pods model.Pods) {
	for _, backend := range claim.State.Expect(stream.Client, stream.Target).Backends {
		if _, did := h.When(claim.Cause.At, func(view history.View) bool {
			return slices.ContainsFunc(view.Pods(), func(now model.Pod) bool {
				return now.UID == backend.Pod.UID && (backend.Pod.Ready && !now.Ready || now.Restarts > backend.Pod.Restarts)
			})
		}); did {
			pods = append(pods, backend.Pod)
		}
	}
	return pods
}

// transport returns a protocol as the kernel's tools name it.
func transport(protocol model.Protocol) string { return strings.ToLower(string(protocol.Transport())) }

func addresses(backends []model.Backend) []netip.AddrPort {
	found := make([]netip.AddrPort, len(backends))
	for i, backend := range backends {
		found[i] = netip.AddrPortFrom(backend.Pod.Address, backend.Port)
	}
	return found
}
