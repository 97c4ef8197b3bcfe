package trace

import (
	"cmp"
	"fmt"
	"net/netip"
	"regexp"
	"slices"
)

// Passage is one packet's way through one node. One that comes up from a bridge has two: before it is routed, and after.
type Passage struct {
	Node string
	// Reply is set for what comes back, and Wrapped for a request that is inside an overlay's packet.
	Reply, Wrapped bool
	// Reset is set for a TCP reset. Healthy nodes drop those of connections that they have forgotten.
	Reset bool
	// In and Out are the devices that it came and left by, as far as it got.
	In, Out string
	// Source and Destination are as they were when it was last seen.
	Source, Destination netip.Addr
	// Rules are those that it matched, in order.
	Rules []Rule
	// Delivered means that it reached the node's own sockets, and Sent that it reached a device.
	Delivered, Sent bool

	flow int
}

const drop = "drop"

// Rule is one of nftables', or of iptables' on top of nftables. Without a text it is a chain's policy.
type Rule struct{ Family, Table, Chain, Text, Verdict string }

func (r Rule) String() string {
	if r.Text == "" {
		return fmt.Sprintf("the policy of table %s %s, chain %s", r.Family, r.Table, r.Chain)
	}
	return fmt.Sprintf("table %s %s, chain %s, rule `%s`", r.Family, r.Table, r.Chain, r.Text)
}

// nft prints a target of iptables' in capitals where it cannot translate it.
var (
	rewritesSource      = regexp.MustCompile(`(?i)(^|[\s_"])(masquerade|snat)\b`)
	rewritesDestination = regexp.MustCompile(`(?i)(^|[\s_"])(dnat|redirect)\b`)
)

// Drops reports whether the rule ends a packet, as a refusal does too.
func (r Rule) Drops() bool { return r.Verdict == drop }

// RewritesSource reports whether the rule masquerades.
func (r Rule) RewritesSource() bool {
	return r.Verdict == "accept" && rewritesSource.MatchString(r.Text)
}

// RewritesDestination reports whether the rule sends a packet elsewhere.
func (r Rule) RewritesDestination() bool {
	return r.Verdict == "accept" && rewritesDestination.MatchString(r.Text)
}

// Passages are those of one flow.
type Passages []Passage

// Where returns the passages that satisfy keep.
func (all Passages) Where(keep func(Passage) bool) Passages {
	return slices.DeleteFunc(slices.Clone(all), func(p Passage) bool { return !keep(p) })
}

// Match is a rule that packets met on a node.
type Match struct {
	Node  string
	Reply bool
	Rule  Rule
}

// Commonest returns the rule that most packets met, of those that pass a test. Resets do not count.
func (all Passages) Commonest(test func(Rule) bool) (Match, bool) {
	counts := map[Match]int{}
	var met []Match
	for _, passage := range all {
		for _, rule := range passage.Rules {
			if match := (Match{passage.Node, passage.Reply, rule}); test(rule) && !passage.Reset {
				counts[match]++
				met = append(met, match)
			}
		}
	}
	if len(met) == 0 {
		return Match{}, false
	}
	return slices.MaxFunc(met, func(a, b Match) int { return cmp.Or(cmp.Compare(counts[a], counts[b]), cmp.Compare(b.Node, a.Node)) }), true
}
