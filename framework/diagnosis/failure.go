package diagnosis

import (
	"net/netip"
	"slices"
	"time"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/profile"
)

// failure is one stream's part in a failed claim. Its methods read only the history.
type failure struct {
	history *history.History
	finding check.Finding
	detail  check.Detail
	stream  history.Stream
	// misses are its wrong probes, in order. A stream that only passed over a backend has none.
	misses []history.Sample
}

// failures returns one for each place that a claim failed through. It prefers a stream that was still wrong after the
// deadline, as the cluster may yet show why.
func failures(h *history.History, finding check.Finding) []failure {
	misses := map[int][]history.Sample{}
	if finding.Claim.Kind.OfEveryProbe() {
		for index, sample := range check.Misses(h, finding.Claim) {
			misses[index] = append(misses[index], sample)
		}
	}
	var chosen []failure
	for _, detail := range finding.Details {
		if detail.Verdict != check.Fail {
			continue
		}
		next := failure{history: h, finding: finding, detail: detail, stream: h.Streams[detail.Stream], misses: misses[detail.Stream]}
		same := slices.IndexFunc(chosen, func(other failure) bool { return other.detail.Via == detail.Via })
		switch {
		case same < 0:
			chosen = append(chosen, next)
		case chosen[same].detail.Violation == check.Interrupted, chosen[same].recovered() && !next.recovered():
			chosen[same] = next
		}
	}
	return chosen
}

// facts returns what the history shows. programming is how long a proxy may take to follow a change.
func (f failure) facts(programming time.Duration) *facts {
	known := &facts{stream: f.stream, via: f.detail.Via, violation: f.detail.Violation}
	service := f.history.ViewAt(f.history.Ended).Service(f.stream.Target.Service)
	if addresses := service.ClusterIPs(); len(addresses) > 0 && len(service.Ports) > 0 {
		known.clusterIP = netip.AddrPortFrom(addresses[0], service.Ports[0].Port)
	}
	if !f.finding.Claim.Kind.OfEveryProbe() {
		return known
	}
	expected := f.finding.Claim.Expect(f.stream)
	known.backends = expected.Backends
	known.duringChange = f.duringChange(programming)
	known.recovered = f.recovered()
	known.lookupsLost = f.lookupsLost()
	known.slicesStale = f.slicesStale()
	known.lapsed = f.lapsed(programming)
	known.flowMoved = f.flowMoved()
	if len(f.misses) > 0 {
		known.lastMiss = f.misses[len(f.misses)-1]
		known.rare = len(f.misses) <= 2
	}
	known.admitted = expected.Forbidden && known.lastMiss.Outcome == history.Answered
	known.policed = len(f.finding.Claim.State.Policies) > 0
	return known
}

// state returns what the cluster should now be serving. A claim that one pod or another serves names pods that the
// scenario has replaced, too.
func (f failure) state() model.State {
	state := f.finding.Claim.State
	if f.finding.Claim.Kind == history.Serves {
		state.Pods = f.history.ViewAt(f.history.Ended).Pods()
	}
	return state
}

func (f failure) duringChange(programming time.Duration) bool {
	recent := func(e history.Event) bool { return e.Pod != nil && e.At.After(f.history.Ended.Add(-programming)) }
	return f.detail.Violation == check.Interrupted || f.finding.Claim.Kind == history.Serves && slices.ContainsFunc(f.history.Events, recent)
}

func (f failure) recovered() bool {
	if len(f.misses) == 0 {
		return false
	}
	lastMiss := f.misses[len(f.misses)-1].Start
	last := slices.IndexFunc(f.stream.Samples, func(sample history.Sample) bool { return sample.Start.Equal(lastMiss) })
	// The probes of a burst start together, and those after a wrong one say nothing of a recovery.
	return f.stream.Burst == 0 && len(f.stream.Samples[last+1:]) >= check.SamplesToHold(len(f.finding.Claim.Expect(f.stream).Backends))
}

func (f failure) lookupsLost() bool {
	return f.stream.Target.Route == model.ByName && f.detail.Violation != check.WrongRecords &&
		slices.ContainsFunc(f.misses, func(miss history.Sample) bool {
			return len(miss.Records) == 0 && miss.Outcome != history.NoSuchName && miss.Outcome != history.NotSent
		})
}

// slicesStale reports whether the Service's EndpointSlices never came right after a change or, for a claim that
// follows none, are not right now.
func (f failure) slicesStale() bool {
	name := f.stream.Target.Service
	if f.finding.Claim.Kind == history.Settles {
		return slices.Contains(f.finding.StaleSlices, name)
	}
	view := f.history.ViewAt(f.history.Ended)
	service := view.Service(name)
	if len(service.Selector) == 0 || len(service.Written) > 0 {
		return false
	}
	ready, listed := service.ReadyEndpoints(view.Pods()), view.Endpoints(name)
	return len(ready) != len(listed) || slices.ContainsFunc(listed, func(uid string) bool { return !ready.Has(uid) })
}

// flowMoved reports whether a held flow through the same place was answered by a good backend that was not its own.
func (f failure) flowMoved() bool {
	claim := f.finding.Claim
	for index, miss := range check.Misses(f.history, claim) {
		stream := f.history.Streams[index]
		good := slices.ContainsFunc(claim.Expect(stream).Backends, func(b model.Backend) bool {
			return b.Pod.UID == miss.Backend.UID && b.Port == miss.Backend.Port
		})
		if stream.Held && stream.Via() == f.detail.Via && good {
			return true
		}
	}
	return false
}

// lapsed returns the backends that had been ready, and were then unready or restarted near enough to the wrong probes
// to explain them: from as long before as a proxy may lag, until as long after as kubelet may take to report it.
func (f failure) lapsed(programming time.Duration) model.Pods {
	explicable := []check.Violation{
		check.Unanswered, check.Interrupted, check.LeftCluster, check.MissingBackend, check.FlowMoved, check.AffinityBroken, check.WrongRecords,
	}
	if !slices.Contains(explicable, f.detail.Violation) {
		return nil
	}
	claim := f.finding.Claim
	near := history.Period{From: claim.Cause.At, Until: f.history.Ended}
	if len(f.misses) > 0 {
		near.From = f.misses[0].Start.Add(-programming)
		near.Until = f.misses[len(f.misses)-1].End().Add(profile.StatusSync)
	}
	var pods model.Pods
	for _, backend := range claim.Expect(f.stream).Backends {
		if f.lapsedIn(near, backend.Pod.UID) {
			pods = append(pods, backend.Pod)
		}
	}
	return pods
}

func (f failure) lapsedIn(near history.Period, uid string) bool {
	claim := f.finding.Claim
	served, ever := f.history.When(claim.Cause.At, podIs(uid, func(pod model.Pod) bool { return pod.Ready }))
	if !ever {
		return false
	}
	if served.After(near.From) {
		near.From = served
	}
	before := f.history.ViewAt(near.From)
	at, lapsed := f.history.When(near.From, podIs(uid, func(now model.Pod) bool {
		replaced := claim.Kind == history.Serves && now.Terminating
		restarted := podIs(uid, func(then model.Pod) bool { return then.Restarts < now.Restarts })(before)
		return !replaced && (!now.Ready || restarted)
	}))
	return lapsed && !at.After(near.Until)
}

// podIs returns the condition that a pod exists and passes a test.
func podIs(uid string, test func(model.Pod) bool) func(history.View) bool {
	return func(view history.View) bool { return view.Pods().Where(test).Has(uid) }
}
