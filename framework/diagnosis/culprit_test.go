package diagnosis

import (
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/diagnosis/trace"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/profile"
)

// unanswered returns the facts of a pod on worker4 whose requests to a pod on worker2 time out.
func unanswered(passages ...trace.Passage) facts {
	return facts{
		stream: history.Stream{Client: podClient, Target: clusterIP}, via: "worker4", violation: check.Unanswered,
		lastMiss: history.Sample{Outcome: history.TimedOut}, backends: []model.Backend{{Pod: newPod}},
		passages: slices.Repeat(passages, fewestSightings),
	}
}

func pinned(t *testing.T, s survey, layer string, f facts) history.Diagnosis {
	t.Helper()
	s.cluster = &cluster.Cluster{Kubeconfig: "config", Nodes: []cluster.Node{{Host: cluster.Host{Name: "worker2", Enter: []string{"enter", "worker2"}}}}}
	return s.pinDown(t.Context(), found(layer, f.via, "as decided"), f, model.State{})
}

func TestARuleThatDropsIsBlamedWhereItIs(t *testing.T) {
	g := NewWithT(t)
	firewall := trace.Rule{Family: "ip", Table: "site", Chain: "a b", Text: "drop", Verdict: "drop"}
	f := unanswered(trace.Passage{Node: "worker2", Rules: []trace.Rule{firewall}})
	g.Expect(pinned(t, survey{}, Undetermined, f)).To(Equal(history.Diagnosis{
		Layer: Dropped, Where: "worker2", Evidence: "requests are dropped by " + firewall.String(), Culprit: firewall.String(),
		Next: "enter worker2 nft list chain ip site 'a b'",
	}))
	g.Expect(pinned(t, survey{}, NoEndpoints, f).Culprit).To(BeEmpty(), "a refusal that the slices call for")

	f.duringChange = true
	g.Expect(pinned(t, survey{}, Undetermined, f).Layer).To(Equal(Dropped))
	f.passages[0].Rules[0].Chain = "KUBE-SERVICES"
	g.Expect(pinned(t, survey{}, Undetermined, f).Layer).To(Equal(Undetermined), "the proxy's own, while the Service changes")
}

func TestPacketsThatNoRuleDropsArePlacedWhereTheyWereLastSeen(t *testing.T) {
	entering := trace.Passage{Node: "worker4", In: "cni0", Destination: newPod.Address}
	leaving := trace.Passage{Node: "worker4", Out: "flannel.1", Destination: newPod.Address, Sent: true}
	arriving := trace.Passage{Node: "worker2", In: "flannel.1", Destination: newPod.Address}
	handedOver := trace.Passage{Node: "worker2", Out: "cni0", Destination: newPod.Address, Sent: true}
	reply := trace.Passage{Node: "worker2", Reply: true, Sent: true}
	for _, test := range []struct {
		passages           []trace.Passage
		layer, where, says string
	}{
		{nil, Undetermined, "worker4", "as decided"},
		{[]trace.Passage{entering}, Lost, "worker4", "arrive by cni0, and are never passed on"},
		{[]trace.Passage{leaving}, Lost, "worker4 to worker2", "leave worker4 by flannel.1, and never reach worker2"},
		{[]trace.Passage{leaving, arriving}, Lost, "worker2", "arrive by flannel.1, and are never passed on"},
		{[]trace.Passage{leaving, handedOver}, Lost, "worker2", "no reply to them leaves cni0"},
		{[]trace.Passage{leaving, handedOver, reply}, Undetermined, "worker4", "as decided"},
	} {
		NewWithT(t).Expect(pinned(t, survey{}, Undetermined, unanswered(test.passages...))).To(And(
			HaveField("Layer", test.layer), HaveField("Where", test.where), HaveField("Evidence", HaveSuffix(test.says)), HaveField("Next", Not(BeEmpty()))))
	}
}

func TestASettingIsBlamedOnlyIfANodeOnTheWayStandsAlone(t *testing.T) {
	const name = "net.bridge.bridge-nf-call-iptables"
	surveyOf := func(values map[string]string) survey {
		kernels := map[string]kernel{}
		for node, value := range values {
			kernels[node] = parseKernel(name + " = " + value + "\n\x00[]\x00[]\x00\x00")
		}
		return survey{odd: oddSettings(kernels)}
	}
	g := NewWithT(t)
	g.Expect(pinned(t, surveyOf(map[string]string{"worker": "1", "worker2": "0", "worker4": "1"}), Undetermined, unanswered())).To(
		And(HaveField("Layer", KernelSetting), HaveField("Where", "worker2"), HaveField("Culprit", name)))
	for why, values := range map[string]map[string]string{
		"off the way":      {"worker": "0", "worker2": "1", "worker4": "1"},
		"one against one":  {"worker2": "0", "worker4": "1"},
		"no agreement":     {"worker": "2", "worker2": "0", "worker4": "1"},
		"all are the same": {"worker": "0", "worker2": "0", "worker4": "0"},
	} {
		g.Expect(pinned(t, surveyOf(values), Undetermined, unanswered()).Layer).To(Equal(Undetermined), why)
	}
}

func TestANodeThatAloneHidesPacketsFromConntrackIsOdd(t *testing.T) {
	const plain = "table ip site {\n\tchain early {\n\t\ttcp dport 22 accept comment \"no notrack\"\n\t}\n}\n"
	hiding := strings.Replace(plain, "\t}", "\t\tiifname \"cni0\" notrack\n\t}", 1)
	oddAmong := func(rulesets ...string) []oddity {
		kernels := map[string]kernel{}
		for i, node := range []string{"worker", "worker2", "worker3"} {
			kernels[node] = parseKernel("\x00\x00\x00\x00\x00" + rulesets[i] + "\x00")
		}
		return oddSettings(kernels)
	}
	g := NewWithT(t)
	g.Expect(oddAmong(plain, hiding, plain)).To(Equal([]oddity{
		{"worker2", notrackRules, "the list of notrack rules is `iifname \"cni0\" notrack`, and empty on every other node"},
	}))
	g.Expect(oddAmong(hiding, hiding, hiding)).To(BeEmpty())
	g.Expect(oddAmong(hiding, "", hiding)).To(BeEmpty(), "rules that could not be read")
}

func TestOnlyLossesThatGrowAreMentioned(t *testing.T) {
	reading := func(queueDrops string) map[string]kernel {
		return map[string]kernel{"worker": parseKernel("\x00" +
			`[{"ifname": "eth0", "mtu": 1500, "stats64": {"rx": {"dropped": 70}}}, {"ifname": "veth1", "stats64": {"tx": {"dropped": ` + queueDrops + `}}}]` + "\x00" +
			`[{"kind": "tbf", "dev": "eth0", "root": true, "drops": ` + queueDrops + `}]` + "\x00cpu=0 found=1 drop=4\x00")}
	}
	NewWithT(t).Expect(growingLosses(reading("5"), reading("25"))).To(Equal([]oddity{
		{"worker", "the queue of eth0", "20 packets were dropped meanwhile by the queue of eth0"},
	}))
}

func TestCiliumsDropsAreCountedByReason(t *testing.T) {
	drops := `[{"labels":{"direction":"EGRESS","reason":"Policy denied"},"name":"cilium_drop_count_total","value":3},
		{"labels":{"direction":"INGRESS","reason":"Policy denied"},"name":"cilium_drop_count_total","value":927}]`
	NewWithT(t).Expect(parseKernel("\x00\x00\x00\x00" + drops + "\x00").losses).To(Equal(map[string]int{`Cilium, as "Policy denied"`: 930}))
}

func TestAProxyIsJudgedBesideItsPeers(t *testing.T) {
	healthy := proxyState{state: "Ssl", age: time.Hour, health: 200, lastSync: cause, lag: 20 * time.Millisecond}
	for says, spoil := range map[string]func(*proxyState){
		"^$":                               func(p *proxyState) { p.lastSync = cause.Add(-second) },
		"^is stopped$":                     func(p *proxyState) { p.state = "Tsl" },
		"^is not running$":                 func(p *proxyState) { p.state = "none" },
		"^started only 3s ago$":            func(p *proxyState) { p.age = 3 * second },
		"^says 503 at /healthz$":           func(p *proxyState) { p.health = 503 },
		"^last synced 9s before its peers": func(p *proxyState) { p.lastSync = cause.Add(-9 * second) },
		"^has not synced a change of 7s":   func(p *proxyState) { p.waiting = 7 * second },
		"^took 4s to sync":                 func(p *proxyState) { p.lag = 4 * second },
		"^(after a periodic sync)?$":       func(p *proxyState) { p.lag = 30 * second },
		"^has been waiting 4s for nft$":    func(p *proxyState) { p.helper, p.helperAge = "nft", 4*second },
		"^has logged `E1230 failed`$":      func(p *proxyState) { p.lastError = "E1230 failed" },
	} {
		own := healthy
		spoil(&own)
		wrong := troubles(map[string]proxyState{"worker": own, "worker2": healthy}, "worker", syncTimesIn(t, "flannel-iptables"))
		NewWithT(t).Expect(strings.Join(wrong, "; ")).To(MatchRegexp(says))
	}
}

func TestTheSyncsThatIPVSMakesUnaskedAreNoTrouble(t *testing.T) {
	g, times := NewWithT(t), syncTimesIn(t, "flannel-ipvs")
	proxies := map[string]proxyState{
		"has just made one": {state: "Ssl", lastSync: cause.Add(6 * second), lag: 6 * second},
		"is about to":       {state: "Ssl", lastSync: cause, lag: 20 * time.Millisecond},
		"has missed two":    {state: "Ssl", lastSync: cause.Add(-6 * second)},
	}
	g.Expect(troubles(proxies, "has just made one", times)).To(BeEmpty())
	g.Expect(troubles(proxies, "is about to", times)).To(BeEmpty())
	g.Expect(troubles(proxies, "has missed two", times)).To(ConsistOf("last synced 12s before its peers"))
}

func syncTimesIn(t *testing.T, name string) syncTimes {
	t.Helper()
	p, err := profile.Load(name)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return syncTimesOf(p)
}

func TestARuleIsOddOnlyIfAllTheOtherNodesAgree(t *testing.T) {
	g := NewWithT(t)
	rules := func(own, second, third string) map[string][]string {
		of := func(seconds string) []string {
			return serviceInIPTables(`-A KUBE-SVC-X -m comment --comment "test/web:tcp" --seconds `+seconds+"\n"+`-A KUBE-SVC-Y --comment "test/web2:tcp" `+own, "test/web")
		}
		return map[string][]string{"worker": of(own), "worker2": of(second), "worker3": of(third)}
	}
	odd, _ := oddAmong(rules("10800", "2", "2"), "worker")
	g.Expect(odd.what).To(HaveSuffix("--seconds 10800"))
	for _, alike := range []map[string][]string{rules("2", "2", "2"), rules("10800", "2", "3")} {
		_, differs := oddAmong(alike, "worker")
		g.Expect(differs).To(BeFalse())
	}
}

func TestCiliumsTableIsReadByAddressPortAndProtocol(t *testing.T) {
	const table = `SERVICE ADDRESS           BACKEND ADDRESS (REVNAT_ID) (SLOT)
10.96.0.7:6000/UDP (0)    0.0.0.0:0 (3) (0) [ClusterIP, non-routable]
10.96.0.7:6000/UDP (1)    10.244.1.5:6000/UDP (3) (1)
10.96.0.7:6000/TCP (1)    10.244.1.6:6000/TCP (4) (1)
0.0.0.0:30080/UDP/i (1)   10.244.1.7:6000/UDP (5) (1)
`
	g, address := NewWithT(t), netip.MustParseAddr("10.96.0.7")
	g.Expect(inCilium(table, model.Target{Route: model.ByClusterIP, Protocol: model.UDP, Address: address, Port: 6000})).To(
		ConsistOf(netip.MustParseAddrPort("10.244.1.5:6000")))
	g.Expect(inCilium(table, model.Target{Route: model.ByNodePort, Protocol: model.UDP, Address: netip.MustParseAddr("172.18.0.2"), Port: 30080})).To(
		ConsistOf(netip.MustParseAddrPort("10.244.1.7:6000")))
	g.Expect(inCilium(table, model.Target{Route: model.ByClusterIP, Protocol: model.UDP, Address: address, Port: 1})).To(And(BeEmpty(), Not(BeNil())))
	g.Expect(inCilium("Error: no such map", clusterIP)).To(BeNil())
}
