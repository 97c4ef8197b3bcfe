package explore

import (
	"reflect"
	"slices"

	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/script"
)

// mostTries bounds what one finding may cost.
const mostTries = 30

// draft is a script being shrunk. An action that is dropped leaves a nil, so that the others keep their places.
type draft [][]script.Action

func newDraft(steps []script.Step) (d draft) {
	for _, step := range steps {
		d = append(d, step.Actions)
	}
	return d
}

func (d draft) script() (s script.Script) {
	for _, actions := range d {
		actions = slices.DeleteFunc(slices.Clone(actions), func(action script.Action) bool { return action == nil })
		if len(actions) > 0 {
			s.Steps = append(s.Steps, script.Step{Actions: actions})
		}
	}
	return s
}

// edit returns what an action becomes in a simpler script, which is nil if it is dropped.
type edit func(step, index int, action script.Action) script.Action

func (d draft) with(edits ...edit) draft {
	edited := make(draft, len(d))
	for i, actions := range d {
		for j, action := range actions {
			for _, e := range edits {
				if action != nil {
					action = e(i, j, action)
				}
			}
			edited[i] = append(edited[i], action)
		}
	}
	return edited
}

// shrinker looks for the least script that still shows something.
type shrinker struct {
	profile profile.Profile
	// shows plays a script. It is costly, and more so when it says yes, as that takes a missed deadline.
	shows func(script.Script) bool
	// late, if it is set, says to settle for the least so far.
	late func() bool
	// cursory tries only the starts that reach the last step in one step.
	cursory bool

	best  draft
	tried []script.Script
}

// shrink takes a script whose last step showed something of a Service, and reports whether any form of it does again.
// The last script for which shows returned true is the least.
func (s *shrinker) shrink(original script.Script, service script.Ref) bool {
	// Most bugs need only a state and one change, however long the way to that state was.
	last := len(original.Steps) - 1
	starts := []draft{s.collapse(original, last).with(onlyService(service)), s.collapse(original, last)}
	longer := []draft{s.collapse(original, max(0, last-2)), newDraft(original.Steps)}
	tryInTime := func(d draft) bool { return !s.cursory && !s.isLate() && s.try(d) }
	if !slices.ContainsFunc(starts, s.try) && !slices.ContainsFunc(longer, tryInTime) {
		return false
	}
	// Backends go early, as starting them is most of what each later try costs.
	for _, edits := range []func(draft) []edit{dropSteps, dropServices, dropBackends, plainFields, dropPorts, dropActions, plainFields} {
		s.reduce(edits(s.best))
	}
	return true
}

// collapse replaces the first steps by one that leads straight to where they did.
func (s *shrinker) collapse(original script.Script, steps int) draft {
	world, err := original.After(steps, s.profile)
	if err != nil {
		return nil
	}
	return append(draft{world.Rebuild()}, newDraft(original.Steps[steps:])...)
}

// reduce makes all the edits that it can: together if that works, and else half by half.
func (s *shrinker) reduce(edits []edit) {
	edits = slices.DeleteFunc(slices.Clone(edits), func(e edit) bool { return reflect.DeepEqual(s.best.with(e), s.best) })
	if len(edits) == 0 || s.try(s.best.with(edits...)) || len(edits) == 1 {
		return
	}
	s.reduce(edits[:len(edits)/2])
	s.reduce(edits[len(edits)/2:])
}

func (s *shrinker) isLate() bool { return s.late != nil && s.late() }

func (s *shrinker) try(d draft) bool {
	candidate := d.script()
	repeated := slices.ContainsFunc(s.tried, func(earlier script.Script) bool { return reflect.DeepEqual(earlier, candidate) })
	spent := len(s.tried) >= mostTries || s.best != nil && s.isLate()
	if repeated || spent || !candidate.HasService() || candidate.Check(s.profile) != nil {
		return false
	}
	s.tried = append(s.tried, candidate)
	shown := s.shows(candidate)
	if shown {
		s.best = d
	}
	return shown
}
