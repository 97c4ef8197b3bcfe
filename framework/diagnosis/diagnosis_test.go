package diagnosis

import (
	"fmt"
	"net/netip"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/profile"
)

var (
	current, former = netip.MustParseAddrPort("10.244.2.5:6000"), netip.MustParseAddrPort("10.244.2.4:6000")
	clusterIP       = model.Target{Route: model.ByClusterIP, Service: "web", Protocol: model.UDP, Address: netip.MustParseAddr("10.96.4.7"), Port: 6000}
)

func refusing(listing string) func(*facts) {
	return func(f *facts) {
		f.paths[0].fromOwnNode, f.paths[0].listening = history.Refused, sockets(listing)
	}
}

func fromOutside(replyTo string) func(*facts) {
	return func(f *facts) {
		f.stream.Client, f.stream.Target.Node = model.Client{Vantage: model.Outside, Address: netip.MustParseAddr("172.18.0.5")}, "worker"
		f.unmasqueraded = repliedTo(f.stream.Client.Address,
			"udp 17 29 src=172.18.0.5 dst=172.18.0.3 sport=1 dport=30080 [UNREPLIED] src=10.244.2.5 dst="+replyTo+" sport=6000 dport=1")
	}
}

func TestEachLayerIsToldFromTheOthers(t *testing.T) {
	for name, test := range map[string]struct {
		spoil        func(*facts)
		layer, where string
	}{
		"empty slices":              {func(f *facts) { f.slicesStale, f.slicesEmpty, f.rules = true, true, []netip.AddrPort{} }, NoEndpoints, "the API"},
		"stale slices":              {func(f *facts) { f.slicesStale, f.rules = true, []netip.AddrPort{former} }, SliceStale, "the API"},
		"wrong answers":             {func(f *facts) { f.violation = check.WrongRecords }, DNS, "worker"},
		"a closed port":             {func(f *facts) { f.paths[0].fromOwnNode = history.Refused }, PodNotListening, "worker2"},
		"a port on loopback":        {refusing("UNCONN 0 0 127.0.0.1:6000 0.0.0.0:*"), LoopbackOnly, "worker2"},
		"another port":              {refusing("UNCONN 0 0 *:6001 *:*"), WrongTargetPort, "worker2"},
		"an open port that refuses": {refusing("UNCONN 0 0 127.0.0.1:6000 *:*\nUNCONN 0 0 *:6000 *:*"), PodNotListening, "worker2"},
		"a selector of nothing":     {func(f *facts) { f.selectsNothing, f.violation = true, check.Unanswered }, NoEndpoints, "the API"},
		"a node cut off from its pods": {func(f *facts) {
			f.slicesStale, f.paths[0].fromOwnNode, f.paths[0].answersOthers = true, history.TimedOut, true
		}, LocalPath, "worker2"},
		"a broken overlay":     {func(f *facts) { f.paths[0].fromVia = history.TimedOut }, PodNetwork, "worker"},
		"an isolated backend":  {func(f *facts) { f.paths[0].fromVia, f.paths[0].failsOthers = history.TimedOut, true }, PodNetwork, "worker2"},
		"a missing backend":    {func(f *facts) { f.rules = []netip.AddrPort{} }, RulesStale, "worker"},
		"a former backend":     {func(f *facts) { f.rules, f.flows = append(f.rules, former), []netip.AddrPort{former} }, RulesStale, "worker"},
		"a stale flow":         {func(f *facts) { f.stream.Held, f.flows = true, []netip.AddrPort{former} }, ConntrackStale, "worker"},
		"a late proxy":         {func(f *facts) { f.violation = check.LeftCluster }, RulesLate, "worker"},
		"an MTU black hole":    {func(f *facts) { f.violation, f.stream.Size = check.Unanswered, 1400 }, LargePackets, "worker"},
		"a forgetful proxy":    {func(f *facts) { f.violation = check.AffinityBroken }, Affinity, "worker"},
		"a flow routed anew":   {func(f *facts) { f.violation, f.flowMoved = check.Unanswered, true }, ConntrackLost, "worker"},
		"a restarted backend":  {func(f *facts) { f.lapsed, f.rules = model.Pods{f.paths[0].pod}, []netip.AddrPort{} }, BackendLapsed, "worker2"},
		"a lying health check": {func(f *facts) { f.violation, f.stream.Target.Service = check.WrongStatus, "web" }, HealthCheck, "worker"},
		"no forwarding":        {func(f *facts) { fromOutside("10.244.1.0")(f); f.forwardingOff = true }, ForwardingOff, "worker"},
		"no masquerade":        {fromOutside("172.18.0.5"), NotMasqueraded, "worker"},

		"a backend that the slices rightly drop": {func(f *facts) { f.lapsed, f.slicesStale = model.Pods{f.paths[0].pod}, true }, BackendLapsed, "worker2"},
		"large requests that pass again":         {func(f *facts) { f.violation, f.stream.Size, f.recovered = check.Unanswered, 1400, true }, Undetermined, "worker"},
		"entries of old connections": {func(f *facts) {
			f.stream.Held, f.stream.Target.Protocol, f.flows = true, model.TCP, []netip.AddrPort{former}
		}, Undetermined, "worker"},

		"a masquerade":                   {fromOutside("10.244.1.0"), Undetermined, "worker"},
		"old entries that no probe uses": {func(f *facts) { f.flows = []netip.AddrPort{former} }, Undetermined, "worker"},
		"a pod that answers nobody":      {func(f *facts) { f.paths[0].fromOwnNode, f.paths[0].fromVia = history.TimedOut, history.TimedOut }, Undetermined, "worker"},
		"rules that cannot be read":      {func(f *facts) { f.rules = nil }, Undetermined, "worker"},
		"nothing to see":                 {func(*facts) {}, Undetermined, "worker"},
	} {
		right := []netip.AddrPort{current}
		f := facts{
			stream: history.Stream{Client: model.Client{Node: "worker"}, Target: clusterIP}, wanted: right, tolerated: right, rules: right, flows: right,
			via: "worker", paths: []path{{pod: model.Pod{Node: "worker2", Address: current.Addr()}, port: 6000, fromOwnNode: history.Answered, fromVia: history.Answered}},
		}
		test.spoil(&f)
		NewWithT(t).Expect(decide(f)).To(And(HaveField("Layer", test.layer), HaveField("Where", test.where)), name)
	}
}

func TestOnlyRulesThatAreJumpedToCount(t *testing.T) {
	const table = `*nat
-A KUBE-NODEPORTS -p udp -m comment --comment "test/web:udp" -m udp --dport 30080 -j KUBE-EXT-A
-A KUBE-EXT-A -j KUBE-SVC-A
-A KUBE-SERVICES -d 10.96.4.7/32 -p udp -m comment --comment "test/web:udp cluster IP" -m udp --dport 6000 -j KUBE-SVC-A
-A KUBE-SERVICES -d 10.96.4.70/32 -p udp -m udp --dport 6000 -j KUBE-SEP-OTHER
-A KUBE-SERVICES -d 10.96.4.7/32 -p udp -m udp --dport 60001 -j KUBE-SEP-OTHER
-A KUBE-SVC-A -m recent --rcheck -j KUBE-SEP-A
-A KUBE-SVC-A -m comment --comment "test/web:udp -> 10.244.2.5:6000" -j KUBE-SEP-A
-A KUBE-SEP-A -p udp -m udp -j DNAT --to-destination 10.244.2.5:6000
-A KUBE-SEP-OTHER -p udp -m udp -j DNAT --to-destination 10.244.2.4:6000
`
	g, overTCP := NewWithT(t), clusterIP
	overTCP.Protocol = model.HTTP
	g.Expect(inIPTables(table, clusterIP)).To(ConsistOf(current))
	g.Expect(inIPTables(table, model.Target{Route: model.ByNodePort, Protocol: model.UDP, Port: 30080})).To(ConsistOf(current))
	g.Expect(inIPTables(table, overTCP)).To(And(BeEmpty(), Not(BeNil())))
}

func TestNFTablesAreFollowedFromTheirMaps(t *testing.T) {
	const table = `table ip kube-proxy {
	map service-ips {
		elements = { 10.96.4.70 . udp . 6000 : goto service-B,
			     10.96.4.7 . udp . 6000 : goto service-A-test/web/udp/,
			     10.96.4.7 . udp . 60001 : goto service-C }
	}
	map service-nodeports {
		elements = { udp . 6000 : goto external-B }
	}
	chain service-A-test/web/udp/ {
		ip daddr 10.96.4.7 ip saddr != 10.244.0.0/16 jump mark-for-masquerade
		meta l4proto udp dnat to 10.244.2.5:6000
	}
	chain external-B {
		goto service-B
	}
	chain service-B {
		meta l4proto udp dnat ip to numgen random mod 2 map { 0 : 10.244.2.4 . 6000, 1 : 10.244.2.5 . 6000 }
	}
	chain service-C {
		meta l4proto udp dnat ip to numgen random mod 2 map @elsewhere
	}
}`
	g, overTCP, unreadable := NewWithT(t), clusterIP, clusterIP
	overTCP.Protocol, unreadable.Port = model.HTTP, 60001
	g.Expect(inNFTables(table, clusterIP)).To(ConsistOf(current))
	g.Expect(inNFTables(table, model.Target{Route: model.ByNodePort, Protocol: model.UDP, Port: 6000})).To(ConsistOf(former, current))
	g.Expect(inNFTables(table, overTCP)).To(And(BeEmpty(), Not(BeNil())))
	g.Expect(inNFTables(table, unreadable)).To(BeNil())
}

func TestFlowsAreReadFromTheirReplies(t *testing.T) {
	entry := func(backend netip.AddrPort) string {
		return fmt.Sprintf("udp 17 119 src=10.244.1.2 dst=10.96.4.7 sport=40000 dport=6000 src=%s dst=10.244.1.2 sport=%d dport=40000 [ASSURED]\n",
			backend.Addr(), backend.Port())
	}
	NewWithT(t).Expect(tracked(entry(former)+entry(former)+entry(clusterIP.AddrPort()), clusterIP)).To(ConsistOf(former))
}

func TestRulesAreFollowedInIPv6(t *testing.T) {
	g, target := NewWithT(t), clusterIP
	target.Address = netip.MustParseAddr("fd00:10:96::7")
	one, other := netip.MustParseAddrPort("[fd00:10:244:2::5]:6000"), netip.MustParseAddrPort("[fd00:10:244:1::a]:6000")
	g.Expect(inIPTables("-A KUBE-SERVICES -d fd00:10:96::7/128 -p udp --dport 6000 -j A\n-A A -j DNAT --to-destination [fd00:10:244:2::5]:6000",
		target)).To(ConsistOf(one))
	const table = "elements = { fd00:10:96::7 . udp . 6000 : goto A }\n\tchain A {\n\t\tdnat %s\n\t}"
	g.Expect(inNFTables(fmt.Sprintf(table, "to [fd00:10:244:2::5]:6000"), target)).To(ConsistOf(one))
	g.Expect(inNFTables(fmt.Sprintf(table, "ip6 to numgen random mod 2 map { 0 : fd00:10:244:2::5 . 6000, 1 : fd00:10:244:1::a . 6000 }"),
		target)).To(ConsistOf(one, other))
	g.Expect(tracked("udp src=fd00::2 dst=fd00:10:96::7 sport=4 dport=6000 src=fd00:10:244:2::5 dst=fd00::2 sport=6000", target)).To(ConsistOf(one))
}

func TestIPVSCountsOnlyServersWithAWeight(t *testing.T) {
	const table = `IP Virtual Server version 1.2.1 (size=4096)
Prot LocalAddress:Port Scheduler Flags
  -> RemoteAddress:Port Forward Weight ActiveConn InActConn
UDP  0A600407:1770 rr
  -> 0AF40205:1770      Masq    1      0          0
  -> 0AF40204:1770      Masq    0      0          1
TCP  0A600407:1770 rr
UDP  [fd00:0010:0096:0000:0000:0000:0000:0007]:1770 rr
  -> [fd00:0010:0244:0002:0000:0000:0000:0005]:1770      Masq    1      0          0
`
	g, overTCP, overIPv6 := NewWithT(t), clusterIP, clusterIP
	overTCP.Protocol, overIPv6.Address = model.HTTP, netip.MustParseAddr("fd00:10:96::7")
	g.Expect(inIPVS(table, clusterIP)).To(ConsistOf(current))
	g.Expect(inIPVS(table, overTCP)).To(And(BeEmpty(), Not(BeNil())))
	g.Expect(inIPVS(table, overIPv6)).To(ConsistOf(netip.MustParseAddrPort("[fd00:10:244:2::5]:6000")))
}

func TestOnlySettingsThatDifferFromTheProfileAreBlamed(t *testing.T) {
	timings := profile.Timings{NodeMonitorGrace: time.Minute, NodeMonitorPeriod: time.Second}
	for argument, blamed := range map[string]int{
		"--node-monitor-grace-period=60s":            0,
		"--node-monitor-grace-period=30s":            1,
		"--node-monitor-period=5s":                   1,
		"--node-monitor-period":                      0,
		"--controllers=*,tokencleaner":               0,
		"--controllers=*,-taint-eviction-controller": 1,
	} {
		NewWithT(t).Expect(misset("control-plane", []string{"kube-controller-manager", argument}, timings)).To(HaveLen(blamed), argument)
	}
}
