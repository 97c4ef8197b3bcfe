package check_test

import (
	"net/netip"
	"slices"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
)

func TestAFailedLookUpIsPutOnItsNodeOrItsServer(t *testing.T) {
	const replica, otherReplica, service = "10.244.1.9", "10.244.2.9", "10.96.0.10"
	records := []string{web.ClusterIP.String()}
	served := answer(pods("web", 1)[0])
	served.Records = records
	lost := history.Sample{Outcome: history.TimedOut, Took: timeout}

	for name, test := range map[string]struct {
		broken func(node, server string) bool
		sample history.Sample
		blamed []string
	}{
		"one node's way to the DNS Service": {
			func(node, server string) bool { return node == "b" && server == service }, lost, []string{"b"},
		},
		"all of one node's look-ups": {
			func(node, _ string) bool { return node == "b" }, lost, []string{"b"},
		},
		"a stale replica": {
			func(_, server string) bool { return server != otherReplica },
			history.Sample{Outcome: history.NoSuchName},
			[]string{"DNS at " + replica, "DNS at " + service},
		},
		"a lost replica, which two nodes miss by luck": {
			func(node, server string) bool { return server == replica || server == service && node == "a" },
			lost,
			[]string{"DNS at " + replica, "a to DNS at " + service},
		},
		"requests that follow right answers": {
			func(_, server string) bool { return server == service },
			history.Sample{Outcome: history.Refused, Records: records},
			[]string{"a", "b", "c"},
		},
	} {
		h := change{before: pods("web", 1), after: pods("web", 1), plane: silent, length: 20 * second}.history()
		h.Streams = nil
		h.Claims = h.Claims[1:]
		claim := &h.Claims[0]
		claim.Streams = nil
		for _, node := range []string{"a", "b", "c"} {
			for _, server := range []string{replica, otherReplica, service} {
				sample := served
				if test.broken(node, server) {
					sample = test.sample
				}
				s := stream(func(time.Duration) history.Sample { return sample }, 0, 20*second, false)
				s.Client.Node = node
				s.Target = model.Target{Route: model.ByName, Service: "web", Protocol: model.UDP, Port: 6000, Lookup: model.Lookup{
					Name: model.UsualDomain.ServiceName("", "web"), Server: netip.MustParseAddrPort(server + ":53"),
				}}
				claim.Streams = append(claim.Streams, len(h.Streams))
				h.Streams = append(h.Streams, s)
			}
		}

		var blamed []string
		for _, detail := range check.Claim(h, *claim).Details {
			if detail.Verdict == check.Fail && !slices.Contains(blamed, detail.Via) {
				blamed = append(blamed, detail.Via)
			}
		}
		NewWithT(t).Expect(blamed).To(ConsistOf(test.blamed), name)
	}
}

func TestARecordThatOneNodeAsksForIsNotPutOnThatNode(t *testing.T) {
	server := netip.MustParseAddrPort("10.96.0.10:53")
	right := history.Sample{Outcome: history.Resolved, Records: []string{web.ClusterIP.String()}}
	wrong := history.Sample{Outcome: history.NoSuchName}
	lost := history.Sample{Outcome: history.TimedOut, Took: timeout}
	for name, test := range map[string]struct {
		address, record history.Sample
		blamed          string
	}{
		"a wrong record":               {right, wrong, "DNS at 10.96.0.10"},
		"lost, and only it is by TCP":  {right, lost, "worker to DNS at 10.96.0.10"},
		"wrong, like the node's other": {wrong, wrong, "worker to DNS at 10.96.0.10"},
	} {
		h := change{before: pods("web", 1), after: pods("web", 1), plane: silent, length: 20 * second}.history()
		asked := func(sample history.Sample, lookup model.Lookup) history.Stream {
			s := stream(func(time.Duration) history.Sample { return sample }, 0, 20*second, false)
			s.Target = model.Target{Route: model.ByName, Service: "web", Lookup: lookup}
			return s
		}
		h.Streams = []history.Stream{
			asked(test.address, model.Lookup{Name: model.UsualDomain.ServiceName("", "web"), Server: server, Transport: model.UDP}),
			asked(test.record, model.Lookup{Name: model.UsualDomain.PortName("", "web", web.Ports[0]), Type: model.SRV, Server: server, Transport: model.TCP}),
		}
		h.Claims = h.Claims[1:]
		h.Claims[0].Streams = []int{0, 1}
		NewWithT(t).Expect(check.Claim(h, h.Claims[0]).Details[1]).To(And(HaveField("Verdict", check.Fail), HaveField("Via", test.blamed)), name)
	}
}
