package trace

import (
	"fmt"
	"strings"

	"github.com/netdrill/netdrill/framework/model"
)

const (
	table = "netdrill_trace"
	// firstMark starts a few DSCP values that stand for no class of traffic. A request gets its flow's where it enters the
	// cluster, as that alone survives every rewriting of its addresses and ports.
	firstMark = 49
	// innerMarkBit is where VXLAN has that of the IPv4 packet inside it, from the start of the UDP header.
	innerMarkBit = 8 * (8 + 8 + 14 + 1)
)

// What a traced packet is to its flow. The chain that starts tracing it has that in its name.
const (
	request = "request"
	reply   = "reply"
	wrapped = "wrapped"
)

// The chains that see a packet last at a hook, once all other rules have had their say.
const (
	routed    = "routed"
	delivered = "delivered"
	sent      = "sent"
)

// A packet is recognised where it enters a node, and again once it has been routed: the kernel gives it another id if it has
// come up from a bridge meanwhile.
const (
	entering = "entering"
	onward   = "onward"
)

// hooks has %[1]s and %[2]s for the rules that mark requests. Requests are known by their mark, even before conntrack sees them.
const hooks = `
chain arriving { type filter hook prerouting priority -350
	%[1]s
	jump requests_entering
}
chain own { type filter hook output priority -350
	%[2]s
	jump requests_entering
}
chain arriving_tracked { type filter hook prerouting priority -199; jump replies_entering; }
chain own_tracked { type filter hook output priority -199; jump replies_entering; }
chain passing { type filter hook forward priority -350; jump requests_onward; jump replies_onward; }
chain staying { type filter hook input priority -350; jump requests_onward; jump replies_onward; }
chain routed { type filter hook prerouting priority 1000; }
chain delivered { type filter hook input priority 1000; }
chain sent { type filter hook postrouting priority 1000; }
`

// rules returns the table that traces some flows on a node, in place of any that a killed trace has left.
func rules(node string, flows []Flow) string {
	var body, arriving, own strings.Builder
	for i, flow := range flows {
		fmt.Fprintf(&body, "set connections_%d { typeof ct id; flags dynamic; size 65535; }\n", i)
		ip := flow.family()
		for _, transport := range flow.Transports {
			marking := fmt.Sprintf("%[1]s daddr %s %s dport %d %[1]s dscp set %[5]d\n",
				ip, flow.To.Addr(), strings.ToLower(string(transport)), flow.To.Port(), firstMark+i)
			if flow.Crowded {
				marking = "th sport & 7 == 0 " + marking
			}
			switch {
			case flow.Client == model.Client{}:
				arriving.WriteString(marking)
			case flow.Client.Vantage != model.OnNode:
				fmt.Fprintf(&arriving, "%s saddr %s %s", ip, flow.Client.Address, marking)
			case flow.Client.Node == node:
				own.WriteString(marking)
			}
		}
	}
	body.WriteString(recognising(entering, flows))
	body.WriteString(recognising(onward, flows))
	fmt.Fprintf(&body, hooks, &arriving, &own)
	return fmt.Sprintf("table inet %[1]s\ndelete table inet %[1]s\ntable inet %[1]s {\n%s}", table, &body)
}

// recognising returns the chains that start tracing each flow's packets at one stage. A reply is known by the connection that
// conntrack has for a marked request.
func recognising(stage string, flows []Flow) string {
	var chains, requests, replies strings.Builder
	for i, flow := range flows {
		chain := func(part string) string { return fmt.Sprintf("%s_%d_%s", part, i, stage) }
		for _, part := range []string{request, reply, wrapped} {
			fmt.Fprintf(&chains, "chain %s { meta nftrace set 1; }\n", chain(part))
		}
		marked := fmt.Sprintf("%s dscp %d", flow.family(), firstMark+i)
		fmt.Fprintf(&requests, "%s goto %s\n", marked, chain(request))
		fmt.Fprintf(&requests, "udp dport { 4789, 8472 } @th,%d,6 %d goto %s\n", innerMarkBit, firstMark+i, chain(wrapped))
		fmt.Fprintf(&replies, "%s ct direction original add @connections_%d { ct id }\n", marked, i)
		fmt.Fprintf(&replies, "ct direction reply ct id @connections_%d goto %s\n", i, chain(reply))
	}
	return fmt.Sprintf("%schain requests_%s {\n%s}\nchain replies_%[2]s {\n%[4]s}\n", &chains, stage, &requests, &replies)
}

func (f Flow) family() string { return model.FamilyOf(f.To.Addr()).Netfilter() }
