package diagnosis

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/diagnosis/trace"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
)

// blameKernel is for traffic that no rule was seen to harm. It looks for a node on the way whose settings differ from all the
// others', and for where the packets were last seen.
func (s survey) blameKernel(d history.Diagnosis, f facts) history.Diagnosis {
	onTheWay := func(o oddity) bool { return f.violation == check.TooSlow || slices.Contains(f.nodes(), o.node) }
	odd := slices.DeleteFunc(slices.Clone(s.odd), func(o oddity) bool { return !onTheWay(o) })
	where, sighting := f.lastSighting()
	switch {
	case len(odd) > 0 && !slices.ContainsFunc(odd, func(o oddity) bool { return o.node != odd[0].node }):
		var names, evidence []string
		for _, o := range odd {
			names = append(names, o.what)
			evidence = append(evidence, o.evidence)
		}
		return history.Diagnosis{
			Layer: KernelSetting, Where: odd[0].node, Evidence: strings.Join(evidence, "; "), Culprit: strings.Join(names, ", "),
			Next: s.showSetting(odd[0]),
		}
	case sighting != "" && d.Layer == Undetermined:
		d = found(Lost, where, "no rule drops them, but %s", sighting)
	case sighting != "":
		d.Evidence += "; " + sighting
	}
	for _, loss := range s.losses {
		if onTheWay(loss) {
			d.Evidence += fmt.Sprintf("; on %s, %s", loss.node, loss.evidence)
		}
	}
	return d
}

// nodes returns those that the stream's packets may pass.
func (f facts) nodes() []string {
	nodes := []string{f.stream.Client.Node, f.stream.Target.Ingress(f.stream.Client)}
	for _, backend := range f.backends {
		nodes = append(nodes, backend.Pod.Node)
	}
	return nodes
}

// fewestSightings keeps a packet that was on its way as the trace ended from seeming lost.
const fewestSightings = 4

// lastSighting says where the unanswered requests to some backend were last seen, if that is always the same place.
func (f facts) lastSighting() (where, sighting string) {
	if f.violation != check.Unanswered || !f.timedOut() {
		return "", ""
	}
	packets := f.passages.Where(func(p trace.Passage) bool { return !p.Wrapped && !p.Reset })
	for _, backend := range f.backends {
		if where, sighting := lastSightingOf(packets, f.via, backend.Pod); sighting != "" {
			return where, sighting
		}
	}
	return "", ""
}

func lastSightingOf(packets trace.Passages, via string, pod model.Pod) (where, sighting string) {
	requestsOn := func(node string) trace.Passages {
		return packets.Where(func(p trace.Passage) bool { return !p.Reply && p.Node == node && p.Destination == pod.Address })
	}
	passed := func(p trace.Passage) bool { return p.Sent || p.Delivered }
	entering, arriving := requestsOn(via), requestsOn(pod.Node)
	left, handedOver := entering.Where(passed), arriving.Where(passed)
	switch {
	case len(entering) < fewestSightings:
		return "", ""
	case len(left) == 0:
		return via, fmt.Sprintf("requests for %s arrive by %s, and are never passed on", pod.Name, entering[0].In)
	case pod.Node == "":
		return "", ""
	case len(arriving) == 0:
		return via + " to " + pod.Node, fmt.Sprintf("requests for %s leave %s by %s, and never reach %s", pod.Name, via, left[0].Out, pod.Node)
	case len(handedOver) == 0:
		return pod.Node, fmt.Sprintf("requests for %s arrive by %s, and are never passed on", pod.Name, arriving[0].In)
	case !slices.ContainsFunc(packets, func(p trace.Passage) bool { return p.Reply && p.Node == pod.Node }):
		return pod.Node, fmt.Sprintf("requests are handed to %s, and no reply to them leaves %s", pod.Name, cmp.Or(handedOver[0].Out, "it"))
	default:
		return "", ""
	}
}
