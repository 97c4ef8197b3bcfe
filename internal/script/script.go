// Package script reads, checks and writes scripts: changes to make to a cluster, with no word on what should follow.
package script

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/netdrill/netdrill/framework/profile"
)

// Version is that of the format.
const Version = 1

// Script is some steps, in order.
type Script struct {
	// Origin is the file that it came from, if any.
	Origin string
	Steps  []Step
	// AllowNoAnswers means that it may pass although no backend ever answers for its Services.
	AllowNoAnswers bool
	// Omissions are the parts of the file that are left out, or that have no place in the model.
	Omissions Omissions
}

// Step is one action, or a burst of them. Traffic is judged after each step.
type Step struct {
	Line    int
	Actions []Action
}

func (s Step) String() string {
	const named = 3
	var texts []string
	for _, action := range s.Actions[:min(len(s.Actions), named)] {
		texts = append(texts, action.String())
	}
	if more := len(s.Actions) - named; more > 0 {
		texts = append(texts, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(texts, ", ")
}

// HasService reports whether any step applies one.
func (s Script) HasService() bool { return len(StepsWith[ApplyService](s)) > 0 }

// StepsWith returns the steps that have an action of some type.
func StepsWith[A Action](s Script) []Step {
	return slices.DeleteFunc(slices.Clone(s.Steps), func(step Step) bool { return !Has[A](step) })
}

// Has reports whether a step has an action of some type.
func Has[A Action](step Step) bool {
	return slices.ContainsFunc(step.Actions, func(action Action) bool { _, is := action.(A); return is })
}

// ChangedWhileTerminating returns the groups that have a backend whose readiness changes while it terminates.
func (s Script) ChangedWhileTerminating(p profile.Profile) map[Ref]bool {
	groups := map[Ref]bool{}
	world := NewWorld(p)
	for _, step := range s.Steps {
		for _, action := range step.Actions {
			if set, sets := action.(SetReady); sets && world.Backends[set.Backend].Terminating {
				groups[world.Backends[set.Backend].Group] = true
			}
			_ = world.Do(action) // playing it says what is wrong
		}
	}
	return groups
}

// MostContainers returns the most that its backends have after any step.
func (s Script) MostContainers(p profile.Profile) (most int) {
	world := NewWorld(p)
	for _, step := range s.Steps {
		for _, action := range step.Actions {
			_ = world.Do(action) // playing it says what is wrong
		}
		containers := 0
		for _, backend := range world.Backends {
			spec := world.Workloads[backend.Group].Template.Spec
			containers += max(len(Containers(&spec)), 1)
		}
		most = max(most, containers)
	}
	return most
}

// Check returns the first step that cannot follow those before it on a profile's cluster.
func (s Script) Check(p profile.Profile) error {
	_, err := s.After(len(s.Steps), p)
	return err
}

// After returns the world as it is after so many steps.
func (s Script) After(steps int, p profile.Profile) (*World, error) {
	world := NewWorld(p)
	for i, step := range s.Steps[:steps] {
		for _, action := range step.Actions {
			if err := world.Do(action); err != nil {
				return nil, fmt.Errorf("step %d: %w", i+1, err)
			}
		}
	}
	return world, nil
}

// Ref names an object or a backend. The default namespace is "".
type Ref struct{ Namespace, Name string }

// RefTo returns an object's name.
func RefTo(object metav1.Object) Ref { return newRef(object.GetNamespace(), object.GetName()) }

func newRef(namespace, name string) Ref {
	if namespace == metav1.NamespaceDefault {
		namespace = ""
	}
	return Ref{namespace, name}
}

func parseRef(text string) Ref {
	if namespace, name, qualified := strings.Cut(text, "/"); qualified {
		return newRef(namespace, name)
	}
	return Ref{Name: text}
}

func (r Ref) String() string {
	if r.Namespace == "" {
		return r.Name
	}
	return r.Namespace + "/" + r.Name
}

// Compare orders names.
func (r Ref) Compare(other Ref) int {
	return cmp.Or(cmp.Compare(r.Namespace, other.Namespace), cmp.Compare(r.Name, other.Name))
}

// Outside is what a reference calls the addresses of the host outside the cluster.
const Outside = "outside"

// Reference returns the text that stands for the address of a backend or a node.
func Reference(to Ref) string { return "$(" + to.String() + ")" }

// Referred returns what a text stands for, if it is a reference.
func Referred(text string) (Ref, bool) {
	inner, opened := strings.CutPrefix(text, "$(")
	inner, closed := strings.CutSuffix(inner, ")")
	return parseRef(inner), opened && closed
}
