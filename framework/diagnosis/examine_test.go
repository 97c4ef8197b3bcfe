package diagnosis

import (
	"net/netip"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/profile"
)

const second = time.Second

var (
	cause = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	web   = model.Service{
		Name: "web", Selector: map[string]string{"app": "web"}, ClusterIP: clusterIP.Address, BalancerIP: netip.MustParseAddr("172.18.255.1"),
		Ports: []model.Port{{Name: "udp", Transport: model.UDP, Port: 6000, TargetPort: 6000}},
	}
	oldPod = model.Pod{Name: "old", UID: "old", Node: "worker", Address: former.Addr(), Labels: web.Selector, Ready: true}
	newPod = model.Pod{Name: "new", UID: "new", Node: "worker2", Address: current.Addr(), Labels: web.Selector, Ready: true}

	podClient = model.Client{Vantage: model.InPod, Node: "worker4", Address: netip.MustParseAddr("10.244.4.2")}
	refused   = history.Sample{Outcome: history.Refused}
)

// story is a history of a minute with one claim about one stream, whose cause is at zero.
type story struct{ *history.History }

func newStory(kind history.ClaimKind, limit time.Duration, pods ...model.Pod) story {
	s := story{&history.History{Began: cause.Add(-10 * second), Ended: cause.Add(time.Minute)}}
	s.Streams = []history.Stream{{Client: podClient, Target: clusterIP, Interval: second / 10, Timeout: second}}
	s.Claims = []history.Claim{{
		Kind: kind, Made: cause, Cause: history.Moment{Began: cause, At: cause}, Deadline: history.Deadline{Limit: limit},
		Streams: []int{0}, State: model.State{Services: []model.Service{web}, Pods: pods},
	}}
	s.Events = []history.Event{{At: s.Began, Kind: history.Change, Service: &web}}
	s.sees(-10*second, oldPod, "old")
	return s
}

// sees records a pod, and the pods that the EndpointSlice then lists.
func (s story) sees(at time.Duration, pod model.Pod, listed ...string) {
	s.Events = append(s.Events,
		history.Event{At: cause.Add(at), Kind: history.Change, Pod: &pod},
		history.Event{At: cause.Add(at), Kind: history.Change, Slice: &history.Slice{Name: "web", Service: "web", Ready: listed}})
}

// probes gives the stream samples that are all alike from one time until another.
func (s story) probes(from, until time.Duration, sample history.Sample) {
	for at := from; at < until; at += s.Streams[0].Interval {
		sample.Start = cause.Add(at)
		s.Streams[0].Samples = append(s.Streams[0].Samples, sample)
	}
}

// finding is the claim's failure.
func (s story) finding(violation check.Violation) check.Finding {
	detail := check.Detail{Via: "worker4", Verdict: check.Fail, Violation: violation}
	return check.Finding{Claim: s.Claims[0], Verdict: check.Fail, Details: []check.Detail{detail}}
}

// examine diagnoses the failure on a cluster whose nodes cannot be looked at.
func (s story) examine(t *testing.T, violation check.Violation) []history.Diagnosis {
	t.Helper()
	c := &cluster.Cluster{Profile: profile.Profile{Timings: profile.Timings{MinSyncPeriod: second}}}
	return Examine(t.Context(), c, s.History, check.Result{Findings: []check.Finding{s.finding(violation)}})
}

func answerOf(pod model.Pod) history.Sample {
	return history.Sample{
		Outcome: history.Answered, SeenFrom: podClient.Address, ReplyFrom: clusterIP.AddrPort(), Backend: history.Identity{UID: pod.UID, Port: 6000},
	}
}

func unready(pod model.Pod) model.Pod {
	pod.Ready = false
	return pod
}

func only(layer, where string) OmegaMatcher {
	return ConsistOf(And(HaveField("Layer", layer), HaveField("Where", where)))
}

func TestARollOutIsNoLapse(t *testing.T) {
	s := newStory(history.Serves, 0, oldPod, newPod)
	leaving := unready(oldPod)
	leaving.Terminating = true
	s.sees(second, unready(newPod), "old")
	s.sees(3*second, newPod, "old", "new")
	s.sees(4*second, leaving, "new")
	s.probes(0, 4*second, answerOf(oldPod))
	s.probes(4*second, 5*second, refused)
	s.probes(5*second, time.Minute, answerOf(newPod))
	g := NewWithT(t)
	g.Expect(s.examine(t, check.Unanswered)).To(only(Undetermined, "worker4"))

	s.Ended = cause.Add(6 * second)
	g.Expect(s.examine(t, check.Unanswered)).To(ConsistOf(HaveField("Evidence", ContainSubstring("while the cluster was changing"))))
}

func TestALapseIsBlamedOnlyForWhatItExplains(t *testing.T) {
	restarted := oldPod
	restarted.Restarts = 1
	for name, test := range map[string]struct {
		lapse        model.Pod
		at           time.Duration
		violation    check.Violation
		layer, where string
	}{
		"unready as probes are lost": {unready(oldPod), 19 * second, check.Unanswered, BackendLapsed, "worker"},
		"a restart, reported late":   {restarted, 25 * second, check.Unanswered, BackendLapsed, "worker"},
		"unready long before":        {unready(oldPod), 2 * second, check.Unanswered, Undetermined, "worker4"},
		"a restart long before":      {restarted, 2 * second, check.Unanswered, Undetermined, "worker4"},
		"unready long after":         {unready(oldPod), 40 * second, check.Unanswered, Undetermined, "worker4"},
		"a wrong source":             {unready(oldPod), 19 * second, check.WrongSource, Undetermined, "worker4"},
	} {
		s := newStory(history.Settles, 0, oldPod)
		back := test.lapse
		back.Ready = true
		s.sees(test.at, test.lapse)
		s.sees(test.at+2*second, back, "old")
		s.probes(0, 20*second, answerOf(oldPod))
		s.probes(20*second, 21*second, refused)
		s.probes(21*second, time.Minute, answerOf(oldPod))
		NewWithT(t).Expect(s.examine(t, test.violation)).To(only(test.layer, test.where), name)
	}
}

func TestABaselineIsDiagnosed(t *testing.T) {
	g, s := NewWithT(t), newStory(history.Baseline, 30*second, oldPod)
	s.probes(0, time.Minute, refused)
	g.Expect(s.examine(t, check.Unanswered)).To(only(Undetermined, "worker4"))

	s.sees(-second, oldPod)
	g.Expect(s.examine(t, check.Unanswered)).To(only(NoEndpoints, "the API"))
}

func TestNoCauseIsInventedForAnInterruption(t *testing.T) {
	g, s := NewWithT(t), newStory(history.Settles, 5*second, oldPod)
	s.probes(0, second, refused)
	s.probes(second, time.Minute, answerOf(oldPod))
	g.Expect(s.examine(t, check.Interrupted)).To(ConsistOf(And(
		HaveField("Layer", Undetermined), HaveField("Evidence", ContainSubstring("while the cluster was changing")))))

	finding := s.finding(check.Interrupted)
	finding.Claim.Streams = []int{0, 0}
	finding.Details = append(finding.Details, s.finding(check.StaleBackend).Details...)
	g.Expect(failures(s.History, finding)).To(HaveLen(1))
	g.Expect(failures(s.History, finding)[0].detail.Violation).To(Equal(check.StaleBackend), "what is still wrong can be examined")
}

func TestAForbiddenClientIsNotPutDownToStaleRules(t *testing.T) {
	g, s := NewWithT(t), newStory(history.Settles, 5*second, oldPod)
	state, stream := &s.Claims[0].State, &s.Streams[0]
	state.Services[0].SourceRanges = []netip.Prefix{netip.MustParsePrefix("192.0.2.0/24")}
	stream.Target.Route = model.ByExternalIP
	stream.Target.Address = web.BalancerIP
	s.probes(0, time.Minute, answerOf(oldPod))
	g.Expect(s.examine(t, check.StaleBackend)).To(only(SourceRanges, "worker4"))
	g.Expect(ruleReader{}.tolerated(*state, state.Pods, *stream)).To(HaveEach(former), "the rules serve the clients that are allowed")
}

func TestLostLookUpsArePutOnDNSAndLostRequestsAreNot(t *testing.T) {
	for layer, sample := range map[string]history.Sample{
		DNS:          {Outcome: history.TimedOut},
		Undetermined: {Outcome: history.TimedOut, Records: []string{web.ClusterIP.String()}},
	} {
		s := newStory(history.Settles, 5*second, oldPod)
		s.Streams[0].Target = model.Target{
			Route: model.ByName, Service: "web", Protocol: model.UDP, Port: 6000, Lookup: model.Lookup{Name: model.UsualDomain.ServiceName("", "web")},
		}
		s.probes(0, time.Minute, sample)
		NewWithT(t).Expect(s.examine(t, check.Unanswered)).To(only(layer, "worker4"))
	}
}

func TestOnlyRulesThatTellClientsApartMayLeadALocalServiceToAnotherNode(t *testing.T) {
	g, local := NewWithT(t), web
	local.ExternalLocal = true
	state := model.State{Services: []model.Service{local}, Pods: model.Pods{oldPod}}
	stream := history.Stream{Client: model.Client{Vantage: model.Outside}, Target: clusterIP}
	stream.Target.Route = model.ByExternalIP
	stream.Target.Address = web.BalancerIP
	stream.Target.Node = "one without a backend"
	g.Expect(ruleReaders[profile.IPTables].tolerated(state, state.Pods, stream)).To(HaveEach(former), "for the node's own traffic")
	g.Expect(ruleReaders[profile.IPVS].tolerated(state, state.Pods, stream)).To(BeEmpty())
}

func TestRulesAreNotStaleForWhatTheyMayRightlyHold(t *testing.T) {
	g, stream := NewWithT(t), history.Stream{Client: podClient, Target: clusterIP}
	deaf := oldPod
	deaf.Sockets = []model.Socket{{Transport: model.TCP, Port: 80}}
	state := model.State{Services: []model.Service{web}, Pods: model.Pods{deaf}}
	g.Expect(ruleReader{}.tolerated(state, state.Pods, stream)).To(HaveEach(former), "an endpoint that does not listen")

	state.Pods = model.Pods{oldPod, newPod}
	expected := state.Expect(podClient, clusterIP)
	g.Expect(wanted(expected, []netip.AddrPort{current})).To(ConsistOf(former, current))
	expected.Uneven = true
	g.Expect(wanted(expected, []netip.AddrPort{current})).To(BeEmpty(), "a preference for some backends")
	g.Expect(wanted(expected, []netip.AddrPort{})).To(ConsistOf(former, current))
}

func TestRulesThatTheTrafficDoesNotPassAreNoEvidence(t *testing.T) {
	g, stream := NewWithT(t), history.Stream{Client: podClient, Target: clusterIP}
	for script, p := range map[string]profile.Profile{
		"tables-nft-save": {ProxyMode: profile.IPTables},
		"cilium-dbg":      {ProxyMode: profile.IPTables, PodsBypassKubeProxy: true, CNI: profile.CNI{Name: profile.Cilium}},
	} {
		reader, readable := readerFor(p, stream)
		g.Expect(readable).To(BeTrue())
		g.Expect(reader.script).To(ContainSubstring(script))
	}
	_, readable := readerFor(profile.Profile{ProxyMode: profile.IPTables, PodsBypassKubeProxy: true}, stream)
	g.Expect(readable).To(BeFalse())
	g.Expect(inIPTables("*nat\n:PREROUTING ACCEPT [0:0]\nCOMMIT\n", clusterIP)).To(BeNil(), "a proxy in another mode")
	g.Expect(inIPTables("*nat\n:KUBE-SERVICES - [0:0]\nCOMMIT\n", clusterIP)).To(And(BeEmpty(), Not(BeNil())), "rules that were flushed")
}

func TestSettingsAreBlamedOnlyAfterANodesLoss(t *testing.T) {
	g, d := NewWithT(t), profile.Profile{}.Deadlines()
	g.Expect(followsNodeLoss(d.NodeLoss, d)).To(BeTrue())
	g.Expect(followsNodeLoss(d.Replacement, d)).To(BeTrue())
	g.Expect(followsNodeLoss(d.Checked(1, second, second), d)).To(BeFalse())
}

func TestFewNodesProbeDirectly(t *testing.T) {
	var c, few cluster.Cluster
	for _, name := range []string{"a", "b", "c", "d", "e", "worker2", "worker4"} {
		c.Nodes = append(c.Nodes, cluster.Node{Host: cluster.Host{Name: name}})
	}
	few.Nodes = witnesses(c.Nodes, "worker4", []model.Backend{{Pod: newPod}})
	NewWithT(t).Expect(few.NodeNames()).To(ConsistOf("worker2", "worker4", "a", "b", "c"))
}
