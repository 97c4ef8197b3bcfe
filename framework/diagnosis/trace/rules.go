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

// The chains that see a packet last, once all other rules have had their say.
const (
	delivered = "delivered"
	sent      = "sent"
)

// rules returns the table that traces some flows on a node. Requests are known by their mark, even before conntrack sees
// them; replies by the connection that conntrack has for a marked request.
func rules(node string, flows []Flow) string {
	var declarations, arriving, own, requests, replies strings.Builder
	for i, flow := range flows {
		ip := model.FamilyOf(flow.To.Addr()).Netfilter()
		mark := firstMark + i
		fmt.Fprintf(&declarations, "set connections_%d { typeof ct id; flags dynamic; size 65535; }\n", i)
		for _, part := range []string{request, reply, wrapped} {
			fmt.Fprintf(&declarations, "chain %s_%d { meta nftrace set 1; }\n", part, i)
		}
		for _, transport := range flow.Transports {
			marking := fmt.Sprintf("%[1]s daddr %s %s dport %d %[1]s dscp set %[5]d\n",
				ip, flow.To.Addr(), strings.ToLower(string(transport)), flow.To.Port(), mark)
			switch {
			case flow.Client.Vantage != model.OnNode:
				fmt.Fprintf(&arriving, "%s saddr %s %s", ip, flow.Client.Address, marking)
			case flow.Client.Node == node:
				own.WriteString(marking)
			}
		}
		fmt.Fprintf(&requests, "%s dscp %d goto %s_%d\n", ip, mark, request, i)
		fmt.Fprintf(&requests, "udp dport { 4789, 8472 } @th,%d,6 %d goto %s_%d\n", innerMarkBit, mark, wrapped, i)
		fmt.Fprintf(&replies, "%s dscp %d ct direction original add @connections_%d { ct id }\n", ip, mark, i)
		fmt.Fprintf(&replies, "ct direction reply ct id @connections_%[2]d goto %[1]s_%[2]d\n", reply, i)
	}
	return fmt.Sprintf(`table inet %[1]s
delete table inet %[1]s
table inet %[1]s {
%[2]s
chain requests {
%[3]s}
chain replies {
%[4]s}
chain arriving { type filter hook prerouting priority -350
%[5]sjump requests
}
chain own { type filter hook output priority -350
%[6]sjump requests
}
chain arriving_tracked { type filter hook prerouting priority -199; jump replies; }
chain own_tracked { type filter hook output priority -199; jump replies; }
chain %[7]s { type filter hook input priority 1000; }
chain %[8]s { type filter hook postrouting priority 1000; }
}`, table, &declarations, &requests, &replies, &arriving, &own, delivered, sent)
}
