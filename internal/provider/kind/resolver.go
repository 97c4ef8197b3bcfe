package kind

import (
	"fmt"
	"slices"
	"strings"
)

// The engine's resolver, at 127.0.0.11 in each container, passes on any name that it does not know. It may do so from
// the host's network, round the seal, and kind has no way to give a node other name servers. So each node lets only
// the queries for the cluster's own hosts reach it.
const resolverRules = `table ip netdrill_resolver {
	chain arriving {
		type filter hook input priority 0
		ip daddr 127.0.0.11 meta l4proto { tcp, udp } jump queries
	}
	chain queries {
%s		reject
	}
}
`

// resolverFilter returns the nftables rules that let a host look up some names of one label each, and no others.
func resolverFilter(hostnames []string) string {
	var allowed strings.Builder
	for _, hostname := range hostnames {
		fmt.Fprintf(&allowed, "\t\tmeta l4proto udp%s accept\n", matchQuestion(hostname))
	}
	return fmt.Sprintf(resolverRules, &allowed)
}

// matchQuestion compares the name in a DNS query byte for byte, as nftables knows nothing of DNS.
func matchQuestion(label string) string {
	const (
		headers      = 8 + 12 // UDP's and DNS's
		longestMatch = 16     // bytes
	)
	name := slices.Concat([]byte{byte(len(label))}, []byte(label), []byte{0})
	var matches strings.Builder
	offset := headers
	for part := range slices.Chunk(name, longestMatch) {
		fmt.Fprintf(&matches, " @th,%d,%d %#x", 8*offset, 8*len(part), part)
		offset += len(part)
	}
	return matches.String()
}
