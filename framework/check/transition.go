package check

import (
	"reflect"
	"slices"
	"time"

	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
)

// transition is all that may be right for one stream between a cause and its deadline.
type transition struct {
	// states are the old one, the new one, and each that a proxy may see on the way.
	states []model.Expectation
	// removed reports whether the cause may take a backend away before every proxy has heard of that.
	removed func(model.Pod) bool
}

// transitionFrom works out the transition from the previous claim's state. It cannot be judged if a fault may have broken the
// stream's whole path, or if the model cannot tell what some state on the way requires.
func (t trial) transitionFrom(previous history.Claim) (change transition, judgeable bool) {
	until := earliest(t.due, t.until)
	events := slices.DeleteFunc(slices.Clone(t.history.Events), func(e history.Event) bool {
		return e.At.Before(t.claim.Cause.Began) || e.At.After(until)
	})
	if slices.ContainsFunc(events, t.brokenBy) || severalDiffer(previous.State.Policies, t.claim.State.Policies) {
		return change, false
	}
	change.states = []model.Expectation{previous.Expect(t.stream)}
	forms := t.serviceForms(previous, events)
	intermediate := t.intermediateStates(previous, forms, events)
	for _, state := range intermediate {
		if state.Unknown(t.stream.Client, t.stream.Target) != "" {
			return change, false
		}
		passing := t.claim
		passing.State = state
		change.add(passing.Expect(t.stream))
	}
	for i, state := range change.states {
		if !state.Serves() && state.Absence == model.Unrouted {
			change.states[i].Tolerated = slices.Concat(state.Tolerated, t.detouredIn(intermediate))
		}
	}
	change.removed = t.removedPods(events, until)
	return change, !t.dependsOnOthers(forms, change)
}

// severalDiffer reports whether more than one policy changes. They take effect one by one, and in any order.
func severalDiffer(before, after []model.Policy) bool {
	changed := map[string]bool{}
	for _, policy := range slices.Concat(before, after) {
		same := func(other model.Policy) bool { return reflect.DeepEqual(other, policy) }
		if !slices.ContainsFunc(before, same) || !slices.ContainsFunc(after, same) {
			changed[policy.Name] = true
		}
	}
	return len(changed) > 1
}

// detouredIn returns the backends to which another node may take the stream, in any of some states.
func (t trial) detouredIn(states []model.State) (backends []model.Backend) {
	for _, state := range states {
		backends = append(backends, state.Detoured(t.stream.Client, t.stream.Target)...)
	}
	return backends
}

// add merges a state into one that differs from it only in what it tolerates.
func (tr *transition) add(state model.Expectation) {
	for i, known := range tr.states {
		if sameOutcome(known, state) && known.Sticky == state.Sticky && sameSources(known, state) {
			tr.states[i].Tolerated = slices.Concat(known.Tolerated, state.Tolerated)
			return
		}
	}
	tr.states = append(tr.states, state)
}

// brokenBy reports whether an event is a fault, or a heal, that explains whatever the stream may meet.
func (t trial) brokenBy(event history.Event) bool {
	if event.Kind != history.Fault && event.Kind != history.Heal {
		return false
	}
	if event.Extent == nil {
		return true
	}
	client := t.stream.Client
	target := t.stream.Target
	node := event.Extent.Node
	ingress := target.Ingress(client)
	through := client.Node == node || ingress == node || ingress == "" // a balancer may choose any node
	switch event.Extent.Breaks {
	case history.NoPart:
		return false
	case history.ProxyProcess:
		return target.Route == model.ByHealthCheck && target.Node == node
	case history.ProxyRules:
		return through
	default:
		// Which nodes have a DNS replica or an API server is not in the history.
		return through || target.Route == model.ByName || target.Route == model.ByHealthCheck && target.Node == ""
	}
}

// dependsOnOthers reports whether the change needs more than the proxies' rules to follow it: a health check that closes
// with its Service, or a balancer that must find another node when one loses its backends under the policy Local.
func (t trial) dependsOnOthers(forms []model.Service, change transition) bool {
	target := t.stream.Target
	if target.Route == model.ByHealthCheck && target.Service != "" {
		return slices.ContainsFunc(forms, func(s model.Service) bool { return s.HealthCheckPort != target.Port })
	}
	balanced := target.Route == model.ByExternalIP && target.Ingress(t.stream.Client) == ""
	return balanced && change.losesBackend() && slices.ContainsFunc(forms, func(s model.Service) bool { return s.ExternalLocal })
}

// serviceForms returns each form that the stream's Service has on the way. The zero one stands for none.
func (t trial) serviceForms(previous history.Claim, events []history.Event) []model.Service {
	key := t.stream.Target.Service
	before, _ := previous.State.Service(key)
	after, _ := t.claim.State.Service(key)
	forms := []model.Service{before, after}
	for _, event := range events {
		switch {
		case event.Service == nil || event.Service.Key() != key:
		case event.Deleted:
			forms = append(forms, model.Service{})
		default:
			forms = append(forms, *event.Service)
		}
	}
	return forms
}

// intermediateStates pairs each form of the Service with the slices that each form has for each set of pods on the way.
func (t trial) intermediateStates(previous history.Claim, forms []model.Service, events []history.Event) []model.State {
	podSets := []model.Pods{previous.State.Pods, t.claim.State.Pods, t.podsAt(previous, t.claim.Cause.Began)}
	for _, event := range events {
		if event.Pod != nil {
			podSets = append(podSets, t.podsAt(previous, event.At))
		}
	}
	states := []model.State{previous.State, t.claim.State}
	for _, pods := range podSets {
		for _, form := range forms {
			for _, sliced := range forms {
				state := t.claim.State
				state.Pods = pods
				state.Services = []model.Service{form.WithSlicesOf(sliced)}
				states = append(states, state)
			}
		}
	}
	return states
}

// podsAt returns the pods as the API had them at a time. Those that the cause leaves alone are as the claims have them,
// so that a cluster which loses them cannot lower what is expected of it.
func (t trial) podsAt(previous history.Claim, at time.Time) model.Pods {
	pods := t.claim.State.Pods.Where(func(pod model.Pod) bool {
		return !t.claim.Transient.Has(pod.UID) && slices.ContainsFunc(previous.State.Pods, func(was model.Pod) bool {
			return was.Unchanged(pod)
		})
	})
	named := slices.Concat(t.claim.State.Pods, previous.State.Pods, t.claim.Transient)
	for _, pod := range t.history.ViewAt(at).Pods().Without(pods...) {
		if i := slices.IndexFunc(named, func(p model.Pod) bool { return p.UID == pod.UID }); i >= 0 {
			pod.Sockets = named[i].Sockets // the API's events lack them
		}
		pods = append(pods, pod)
	}
	return pods
}

// removedPods returns a test for the pods that the cause deletes, or whose node it breaks. One that the claim still names
// is meant to serve on while it terminates.
func (t trial) removedPods(events []history.Event, until time.Time) func(model.Pod) bool {
	deleted := map[string]bool{}
	broken := map[string]bool{}
	for _, event := range t.history.Events {
		if event.Pod != nil && (event.Deleted || event.Pod.Terminating || event.Pod.Ended) && !event.At.After(until) {
			deleted[event.Pod.UID] = !t.claim.State.Pods.Has(event.Pod.UID)
		}
	}
	for _, event := range events {
		if event.Extent != nil && event.Extent.Breaks == history.WholeNode {
			broken[event.Extent.Node] = true
		}
	}
	return func(pod model.Pod) bool { return deleted[pod.UID] || broken[pod.Node] }
}

// lasting reports whether a backend serves in every state, and is alive throughout.
func (tr transition) lasting(backend model.Backend) bool {
	return !tr.removed(backend.Pod) && !slices.ContainsFunc(tr.states, func(e model.Expectation) bool { return !hasBackend(e, backend) })
}

// keeps reports whether a client that stays with one backend has no reason to leave the one with a UID.
func (tr transition) keeps(uid string, held bool) bool {
	bound := held || !slices.ContainsFunc(tr.states, func(e model.Expectation) bool { return !e.Sticky })
	return bound && slices.ContainsFunc(tr.states[0].Backends, func(b model.Backend) bool { return b.Pod.UID == uid && tr.lasting(b) })
}

// unchanged reports whether every state has the same backends.
func (tr transition) unchanged() bool {
	return !slices.ContainsFunc(tr.states, func(e model.Expectation) bool { return !sameOutcome(e, tr.states[0]) })
}

// losesBackend reports whether some backend is not in every state.
func (tr transition) losesBackend() bool {
	return slices.ContainsFunc(tr.states, func(e model.Expectation) bool {
		return slices.ContainsFunc(e.Backends, func(b model.Backend) bool { return !tr.lasting(b) })
	})
}

// lostShare returns the greatest chance that a probe goes to a backend that has just died.
func (tr transition) lostShare(held bool) (share float64) {
	for _, state := range tr.states {
		// A flow may have stayed with a backend that takes no new ones.
		if slices.ContainsFunc(state.Tolerated, func(b model.Backend) bool { return tr.removed(b.Pod) && (held || !hasBackend(state, b)) }) {
			return 1
		}
		removed := 0
		for _, backend := range state.Backends {
			if tr.removed(backend.Pod) {
				removed++
			}
		}
		if removed > 0 && (held || state.Sticky || state.Uneven) {
			return 1
		}
		if removed > 0 {
			share = max(share, float64(removed)/float64(len(state.Backends)))
		}
	}
	return share
}

// switches returns how often a stream may lose what it sends during a switch-over. A flow loses what is in flight when it
// is taken off a backend. And where some state fails a request anyway, it may fail in another way as the rules are
// replaced. Between states that both serve, a new connection may lose nothing.
func (tr transition) switches(flow bool) int {
	fails := slices.ContainsFunc(tr.states, func(e model.Expectation) bool { return !e.Serves() })
	if fails || flow && tr.losesBackend() {
		return len(tr.states) - 1
	}
	return 0
}

func sameSources(a, b model.Expectation) bool {
	return slices.EqualFunc(a.Backends, b.Backends, func(x, y model.Backend) bool {
		return x.AnySource == y.AnySource && slices.Equal(x.Sources, y.Sources)
	})
}
