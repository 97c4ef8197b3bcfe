package diagnosis

import (
	"context"
	"slices"
	"time"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/diagnosis/trace"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
)

const (
	// shortestTrace is added to a stream's interval, so that it sends some probes meanwhile.
	shortestTrace = 1500 * time.Millisecond
	// longestTrace allows for a loss that is rare, and for a connection that has stalled and sends again ever more seldom.
	longestTrace = 12 * time.Second
)

// traceable reports whether following the stream's packets now could say why it was wrong.
func (f *facts) traceable() bool {
	onPath := []check.Violation{check.Unanswered, check.WrongSource, check.WrongStatus, check.Stranger, check.StaleBackend, check.ForbiddenClient}
	lookup := f.stream.Target.Route == model.ByName
	return slices.Contains(onPath, f.violation) && (!f.recovered || f.rare && f.timedOut()) && (!lookup || f.lookupsLost)
}

func (f *facts) timedOut() bool { return f.lastMiss.Outcome == history.TimedOut }

// flow returns the packets to follow. Of a reverse proxy's, those are the ones that it sends on to the Service.
func (f *facts) flow() trace.Flow {
	client, target := f.stream.Client, f.stream.Target
	tcp := []model.Protocol{model.TCP}
	switch {
	case target.Route == model.ByName:
		return trace.Flow{Client: client, To: target.Lookup.Server, Transports: append(tcp, model.UDP)}
	case target.Route == model.ByReverseProxy && f.violation == check.Stranger:
		return trace.Flow{To: f.clusterIP, Transports: tcp}
	default:
		return trace.Flow{Client: client, To: target.AddrPort(), Transports: []model.Protocol{target.Protocol.Transport()}, Crowded: f.stream.Burst > 0}
	}
}

// follow gives each failure the passages of its own packets, which must still be being sent. What cannot be traced has
// none, and so is blamed for nothing.
func follow(ctx context.Context, nodes []cluster.Node, failures []*facts) {
	var traced []*facts
	var flows []trace.Flow
	var least, most time.Duration
	for _, f := range failures {
		flow := f.flow()
		// A look-up of the other family's records is recorded with the client's address in that family.
		otherFamily := flow.Client.Address.IsValid() && flow.Client.Address.Is4() != flow.To.Addr().Is4()
		if !f.traceable() || !flow.To.IsValid() || otherFamily || len(flows) == trace.MostFlows {
			continue
		}
		traced = append(traced, f)
		flows = append(flows, flow)
		least = max(least, f.stream.Interval+shortestTrace)
		if stalled := f.stream.Held && f.stream.Target.Protocol != model.UDP; f.timedOut() && (stalled || f.rare) {
			most = longestTrace
		}
	}
	if len(flows) == 0 {
		return
	}
	t, err := trace.Start(ctx, nodes, flows)
	if err == nil {
		awaitDrops(ctx, t, len(flows), min(least, longestTrace), most)
	}
	t.Stop()
	for i, f := range traced {
		f.passages = t.Passages(i)
	}
}

// awaitDrops lets a trace run for some time, and then for up to some more until each flow has had a packet dropped.
func awaitDrops(ctx context.Context, t *trace.Trace, flows int, least, most time.Duration) {
	const lookEvery = 250 * time.Millisecond
	allDropped := func() bool {
		for flow := range flows {
			if _, dropped := t.Passages(flow).Commonest(trace.Rule.Drops); !dropped {
				return false
			}
		}
		return true
	}
	for waited := time.Duration(0); waited < least || waited < most && !allDropped(); waited += lookEvery {
		select {
		case <-ctx.Done():
			return
		case <-time.After(lookEvery):
		}
	}
}
