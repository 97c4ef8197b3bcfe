package explore

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/script"
	"github.com/netdrill/netdrill/internal/script/replay"
)

// trigger stands in for a cluster with a bug: it finds the step at which a Service with affinity becomes Local.
func trigger(s script.Script, p profile.Profile) (steps int, service script.Ref) {
	for i := range s.Steps {
		before, _ := s.After(i, p)
		after, _ := s.After(i+1, p)
		for _, name := range script.Sorted(after.Services) {
			was, is := before.Services[name], after.Services[name].Spec
			if was != nil && was.Spec.InternalTrafficPolicy == nil && is.InternalTrafficPolicy != nil && is.SessionAffinity == corev1.ServiceAffinityClientIP {
				return i + 1, name
			}
		}
	}
	return 0, script.Ref{}
}

func TestShrinkingLeavesOnlyWhatABugNeeds(t *testing.T) {
	g, p, shrunk := NewWithT(t), load(t, profile.Default), 0
	for index := range 100 {
		original := generate(1, index, p).script
		steps, service := trigger(original, p)
		if steps == 0 {
			continue
		}
		original.Steps = original.Steps[:steps]
		s := shrinker{profile: p, shows: func(candidate script.Script) bool { steps, _ := trigger(candidate, p); return steps > 0 }}
		g.Expect(s.shrink(original, service)).To(BeTrue())

		least := s.best.script()
		_, service = trigger(least, p)
		world, _ := least.After(len(least.Steps), p)
		text := marshal(t, least, p)
		g.Expect(least.Steps).To(HaveExactElements(HaveField("Actions", HaveLen(1)), HaveField("Actions", HaveLen(1))), text)
		g.Expect(world.Traits(service)).To(ConsistOf("sessionAffinity", "internalTrafficPolicy Local"), text)
		shrunk++
	}
	g.Expect(shrunk).To(BeNumerically(">=", 5))
}

func TestALeadThatDoesNotShowAgainIsNoFinding(t *testing.T) {
	p := load(t, profile.Default)
	s := shrinker{profile: p, shows: func(script.Script) bool { return false }}
	NewWithT(t).Expect(s.shrink(generate(1, 1, p).script, script.Ref{Name: "one"})).To(BeFalse())
}

func TestALateShrinkerSettlesForTheFirstScriptThatShowsTheBug(t *testing.T) {
	g, p := NewWithT(t), load(t, profile.Default)
	s := shrinker{profile: p, shows: func(script.Script) bool { return true }, late: func() bool { return true }}
	g.Expect(s.shrink(generate(1, 1, p).script, script.Ref{Name: "one"})).To(BeTrue())
	g.Expect(s.tried).To(HaveLen(1))
}

func TestALateTriageFollowsOnlySymptomsWithoutAFinding(t *testing.T) {
	g := NewWithT(t)
	result, _ := triaged(t, []string{"a", "b"}, leadOf("x", 0, "a"))
	result.late.Store(true)
	g.Expect(result.examine(t.Context(), leadOf("x", 0, "b"), mostLeads)).To(BeFalse())
	g.Expect(result.examine(t.Context(), leadOf("y", 0, "b"), mostLeads)).To(BeTrue())
	g.Expect(result.unfollowed).To(HaveLen(1))
}

func leadOf(claim string, second int, traits ...string) lead {
	return lead{Failure: replay.Failure{Symptom: replay.Symptom{Claim: claim, Violation: check.Unanswered}, Traits: traits}, seen: time.Unix(int64(second), 0)}
}

// triaged has leads shrink to the one trait among theirs that is a bug's, and counts how many had to be followed.
func triaged(t *testing.T, bugs []string, leads ...lead) (result *triage, followed int) {
	t.Helper()
	result = newTriage(func(_ context.Context, l lead) (lead, bool) {
		followed++
		l.Traits = slices.DeleteFunc(slices.Clone(l.Traits), func(trait string) bool { return !slices.Contains(bugs, trait) })
		return l, len(l.Traits) > 0
	})
	for _, l := range leads {
		result.add(t.Context(), l)
		result.working.Wait()
	}
	result.finish(t.Context(), time.Now().Add(time.Hour))
	return result, followed
}

func TestLeadsAreGroupedByWhatTheirFindingNeeds(t *testing.T) {
	g := NewWithT(t)
	result, followed := triaged(t, []string{"a", "b"},
		leadOf("x", 0, "a", "b"), leadOf("x", 0, "a", "c"), leadOf("x", 0, "a", "d"), leadOf("x", 0, "b"), leadOf("y", 0, "a"), leadOf("y", 0, "c"))
	var found []string
	for _, f := range result.findings {
		found = append(found, fmt.Sprint(f.Symptom.Claim, f.Traits, f.failures))
	}
	g.Expect(found).To(ConsistOf("x[a] 3", "x[b] 1", "y[a] 1"))
	g.Expect(followed).To(Equal(5))
	g.Expect(result.unrepeated).To(HaveLen(1))
}

func TestAKnownDeviationIsShrunkOnceWhateverItsSymptoms(t *testing.T) {
	g, first, second := NewWithT(t), leadOf("x", 0, "a"), leadOf("y", 0, "b")
	first.Known = "https://example.com/1"
	second.Known = first.Known
	result, followed := triaged(t, []string{"a", "b"}, first, second, leadOf("y", 0, "a"))
	g.Expect(result.findings).To(HaveLen(2))
	g.Expect(result.findings[0].failures).To(Equal(2))
	g.Expect(followed).To(Equal(2))
}

func TestBystandersOfABrokenProxyAreNotBlamed(t *testing.T) {
	const control = "the control Service follows a change"
	g := NewWithT(t)
	result, followed := triaged(t, []string{"poison"},
		leadOf(control, 0, "a"), leadOf(control, 1, "poison", "b"), leadOf(control, 2, "c"), leadOf(control, 100, "d"), leadOf(control, 101, "poison"))
	g.Expect(result.findings).To(HaveExactElements(HaveField("Traits", ConsistOf("poison"))))
	g.Expect(result.findings[0].failures).To(Equal(2))
	g.Expect(followed).To(Equal(2))
	g.Expect(result.unrepeated).To(BeEmpty())
}
