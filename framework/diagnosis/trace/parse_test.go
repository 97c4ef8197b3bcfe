package trace

import (
	"net/netip"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

// printed is in the form that nft 1.0.6 gives, without the fields that are not read. Two packets are interleaved, and a third has
// the first one's id.
const printed = `
trace id a1 inet netdrill_trace request_0_entering packet: iif "cni0" ip saddr 10.244.1.2 ip daddr 10.96.0.7 ip dscp 0x31 tcp dport 80 tcp flags == syn tcp window 65495
trace id a1 inet netdrill_trace request_0_entering rule meta nftrace set 1 (verdict continue)
trace id a1 inet netdrill_trace arriving policy accept
trace id a1 inet netdrill_trace arriving_tracked packet: iif "cni0" ip saddr 10.244.1.2 ip daddr 10.96.0.7 tcp flags == syn
trace id a1 inet netdrill_trace replies rule ip dscp 0x31 ct direction original add @connections_0 { ct id } (verdict continue)
trace id a1 ip nat PREROUTING packet: iif "cni0" ip saddr 10.244.1.2 ip daddr 10.96.0.7 tcp flags == syn
trace id a1 ip nat PREROUTING rule counter packets 9 bytes 540 jump KUBE-SERVICES (verdict jump KUBE-SERVICES)
trace id b2 inet netdrill_trace reply_1_entering packet: iif "flannel.1" ip saddr 10.244.2.5 ip daddr 10.244.1.2 tcp flags == 0x12
trace id b2 inet netdrill_trace reply_1_entering rule meta nftrace set 1 (verdict continue)
trace id a1 ip nat KUBE-SEP-X rule meta l4proto tcp   counter packets 0 bytes 0 dnat to 10.244.2.5:8080 (verdict accept)
trace id b2 ip filter FORWARD packet: iif "flannel.1" oif "cni0" ip saddr 10.244.2.5 ip daddr 10.244.1.2 tcp flags == 0x12
trace id b2 ip filter FORWARD policy drop
trace id a1 inet netdrill_trace request_0_onward rule meta nftrace set 1 (verdict continue)
trace id a1 ip nat POSTROUTING packet: iif "cni0" oif "flannel.1" ip saddr 10.244.1.2 ip daddr 10.244.2.5 tcp flags == syn
trace id a1 ip nat POSTROUTING rule meta l4proto tcp ct original proto-dst 80 counter packets 0 bytes 0 masquerade fully-random (verdict accept)
trace id a1 inet netdrill_trace sent packet: iif "cni0" oif "flannel.1" ip saddr 10.244.1.0 ip daddr 10.244.2.5 tcp flags == syn
trace id a1 inet netdrill_trace sent policy accept
trace id a1 inet netdrill_trace request_0_entering packet: iif "cni0" ip saddr 10.244.1.2 ip daddr 10.96.0.7 tcp flags == 0x14
trace id a1 inet netdrill_trace request_0_entering rule meta nftrace set 1 (verdict continue)
trace id a1 ip filter KUBE-FORWARD rule ct state invalid counter packets 1 bytes 40 drop (verdict drop)
trace id c3 ip filter INPUT rule drop (verdict drop)
`

func parse(text string) *Trace {
	t := &Trace{parsers: map[string]*parser{"worker": newParser("worker")}}
	for line := range strings.Lines(text) {
		t.take("worker", line)
	}
	return t
}

func TestEachPacketsWayIsReadFromItsOwnLines(t *testing.T) {
	g, trace := NewWithT(t), parse(printed)
	requests := trace.Passages(0)
	g.Expect(requests).To(HaveLen(2))
	g.Expect(requests[0]).To(Equal(Passage{
		Node: "worker", In: "cni0", Out: "flannel.1", Sent: true,
		Source: netip.MustParseAddr("10.244.1.0"), Destination: netip.MustParseAddr("10.244.2.5"),
		Rules: []Rule{
			{"ip", "nat", "PREROUTING", "jump KUBE-SERVICES", "jump"},
			{"ip", "nat", "KUBE-SEP-X", "meta l4proto tcp dnat to 10.244.2.5:8080", "accept"},
			{"ip", "nat", "POSTROUTING", "meta l4proto tcp ct original proto-dst 80 masquerade fully-random", "accept"},
		},
	}))

	translated, _ := requests.Commonest(Rule.RewritesDestination)
	g.Expect(translated.Rule.Chain).To(Equal("KUBE-SEP-X"))
	masqueraded, _ := requests.Commonest(Rule.RewritesSource)
	g.Expect(masqueraded.Rule.Chain).To(Equal("POSTROUTING"))
	_, blamed := requests.Commonest(Rule.Drops)
	g.Expect(blamed).To(BeFalse(), "only a reset was dropped")

	dropped, _ := trace.Passages(1).Commonest(Rule.Drops)
	g.Expect(dropped.Reply).To(BeTrue())
	g.Expect(dropped.Rule.String()).To(Equal("the policy of table ip filter, chain FORWARD"))
}

func TestAPacketThatChangesItsIDIsPickedUpAgain(t *testing.T) {
	passages := parse(`
trace id a1 inet netdrill_trace request_0_entering rule meta nftrace set 1 (verdict continue)
trace id a1 inet netdrill_trace routed packet: iif "cni0" ip saddr 10.244.1.2 ip daddr 10.244.2.5
trace id d4 inet netdrill_trace passing packet: iif "cni0" oif "eth0" ip saddr 10.244.1.2 ip daddr 10.244.2.5
trace id d4 inet netdrill_trace request_0_onward rule meta nftrace set 1 (verdict continue)
trace id d4 ip site beyond rule drop (verdict drop)`).Passages(0)
	g := NewWithT(t)
	g.Expect(passages).To(HaveEach(HaveField("Destination", netip.MustParseAddr("10.244.2.5"))))
	g.Expect(passages).To(HaveExactElements(HaveField("Rules", BeEmpty()), HaveField("Rules", ConsistOf(HaveField("Chain", "beyond")))))
}

func FuzzAnyTraceIsRead(f *testing.F) {
	f.Add(printed)
	f.Fuzz(func(t *testing.T, text string) {
		NewWithT(t).Expect(len(parse(text).Passages(0))).To(BeNumerically("<=", strings.Count(text, "rule")))
	})
}
