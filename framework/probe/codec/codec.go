// Package codec translates between a history's streams and samples, and what agents are told and say.
package codec

import (
	"cmp"
	"net/netip"
	"time"

	"github.com/netdrill/netdrill/fixtures/agent/wire"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
)

// Timeout is a probe's. It is below TCP's first retransmission, at one second, which would be a retry in disguise.
const Timeout = 900 * time.Millisecond

// Order returns what makes an agent probe as a stream says. The caller gives it its number.
func Order(stream history.Stream) wire.Probe {
	client, target := stream.Client, stream.Target
	order := wire.Probe{
		Protocol: string(target.Protocol), Address: target.AddrPort(), Path: target.Path, Check: target.Route == model.ByHealthCheck,
		Held: stream.Held, Size: stream.Size, Burst: stream.Burst, Interval: stream.Interval, Timeout: stream.Timeout,
	}
	// An SCTP socket that is not bound would offer every address of its host.
	if client.Vantage == model.Outside || target.Protocol == model.SCTP {
		order.Source = client.Address
	}
	if query := target.Lookup; target.Route == model.ByName {
		order.Address = netip.AddrPortFrom(netip.IPv4Unspecified(), target.Port)
		order.Lookup = &wire.Lookup{Name: cmp.Or(query.Written, query.Name), Type: string(query.Type), Server: query.Server, Transport: string(query.Transport)}
	}
	return order
}

// Sample returns what an agent reported as a history has it. offset puts the agent's times on the history's clock.
func Sample(got wire.Sample, offset time.Duration) history.Sample {
	sample := history.Sample{
		Start: got.Start.Add(offset).UTC(), Lag: got.Lag, Took: got.Took, Outcome: history.Outcome(got.Outcome), Error: got.Error,
		ReplyFrom: got.ReplyFrom, Records: got.Records, Status: got.Status, Redirect: got.Redirect,
	}
	if r := got.Reply; r != nil {
		sample.Backend = history.Identity{Namespace: r.Namespace, App: r.App, Pod: r.Pod, UID: r.UID, Node: r.Node, Port: r.Port}
		sample.SeenFrom = r.Source.Addr()
	}
	return sample
}
