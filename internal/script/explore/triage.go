package explore

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/netdrill/netdrill/internal/script"
	"github.com/netdrill/netdrill/internal/script/replay"
)

const (
	// mostLeads is how many of one symptom's leads are followed, of those that are like no finding.
	mostLeads = 4
	// mostSuspects is that for the control Service, where most are bystanders, and quickly cleared.
	mostSuspects = 40
	// incident is how near in time two scripts' troubles with their control Services are taken to have one cause.
	incident = 10 * time.Second
)

// lead is a sighting, and the script that was played up to it.
type lead struct {
	replay.Failure
	trial

	// index is that of the generated script.
	index int
	seen  time.Time
	// cursory is set for a suspect's first try, which is short, and does not clear it.
	cursory bool
}

// kind is what leads are queued and counted by: a known deviation, whatever its symptoms, or else one symptom.
type kind struct {
	known   string
	symptom replay.Symptom
}

func kindOf(s replay.Failure) kind {
	if s.Known != "" {
		return kind{known: s.Known}
	}
	return kind{symptom: s.Symptom}
}

// finding is a lead that has been shrunk, and stands for all that are like it.
type finding struct {
	lead

	sightings int
}

// covers reports whether a lead is of the finding's kind, and has every trait that the finding could not do without. One
// finding is enough for a known deviation.
func (f *finding) covers(l lead) bool {
	lacks := func(trait string) bool { return !slices.Contains(l.Traits, trait) }
	return kindOf(f.Failure) == kindOf(l.Failure) && (f.Known != "" || !slices.ContainsFunc(f.Traits, lacks))
}

// triage turns leads into findings.
type triage struct {
	// follow shrinks a lead, or says that it did not show again.
	follow func(context.Context, lead) (lead, bool)

	// late is set once the leads have had their time. Only a symptom that has no finding yet is then followed.
	late    atomic.Bool
	working sync.WaitGroup
	mu      sync.Mutex
	// queues take each kind's leads one at a time, as the first may explain the rest.
	queues            map[kind]*sync.Mutex
	waiting, followed map[kind]int
	findings          []*finding
	// suspects wait until they can be played alone.
	suspects []lead
	// unrepeated leads did not show again, and unfollowed ones were beyond the limit.
	unrepeated, unfollowed []lead
}

func newTriage(follow func(context.Context, lead) (lead, bool)) *triage {
	return &triage{follow: follow, queues: map[kind]*sync.Mutex{}, waiting: map[kind]int{}, followed: map[kind]int{}}
}

// familiar reports whether a sighting is like a finding, or would have to wait for a lead that may explain it.
func (t *triage) familiar(s replay.Failure) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.waiting[kindOf(s)] > 0 || t.like(lead{Failure: s}) != nil
}

func (t *triage) add(ctx context.Context, l lead) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if l.Symptom.OfControl() {
		t.suspects = append(t.suspects, l)
		return
	}
	k := kindOf(l.Failure)
	if t.queues[k] == nil {
		t.queues[k] = &sync.Mutex{}
	}
	queue := t.queues[k]
	t.waiting[k]++
	t.working.Go(func() {
		queue.Lock()
		defer queue.Unlock()
		t.examine(ctx, l, mostLeads)
		t.mu.Lock()
		defer t.mu.Unlock()
		t.waiting[k]--
	})
}

// finish gives the leads that are being followed some more time, and then as much to the suspects, one by one.
func (t *triage) finish(ctx context.Context, allowance time.Duration) {
	timer := time.AfterFunc(allowance, func() { t.late.Store(true) })
	defer timer.Stop()
	t.working.Wait()
	timer.Reset(allowance)
	t.late.Store(false)

	var culprits []lead
	uncleared := slices.Clone(t.suspects)
	for _, cursory := range []bool{true, false} {
		uncleared = slices.DeleteFunc(uncleared, func(suspect lead) bool {
			during := func(other lead) bool { return other.seen.Sub(suspect.seen).Abs() < incident }
			known := func(other lead) bool { return during(other) && t.like(other) != nil }
			if t.like(suspect) == nil && (slices.ContainsFunc(culprits, during) || slices.ContainsFunc(t.suspects, known)) {
				return true // a bystander
			}
			suspect.cursory = cursory
			guilty := t.examine(ctx, suspect, mostSuspects)
			if guilty {
				culprits = append(culprits, suspect)
			}
			return guilty
		})
	}
	t.unrepeated = slices.DeleteFunc(t.unrepeated, func(l lead) bool {
		return slices.ContainsFunc(culprits, func(culprit lead) bool { return l.Symptom.OfControl() && culprit.seen.Sub(l.seen).Abs() < incident })
	})
}

func (t *triage) like(l lead) *finding {
	if i := slices.IndexFunc(t.findings, func(f *finding) bool { return f.covers(l) }); i >= 0 {
		return t.findings[i]
	}
	return nil
}

// examine reports whether a lead belongs to a finding, old or new.
func (t *triage) examine(ctx context.Context, l lead, limit int) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.like(l) == nil {
		shelve := func(with *[]lead) bool {
			if !l.cursory {
				*with = append(*with, l)
			}
			return false
		}
		k := kindOf(l.Failure)
		dispensable := l.Symptom.OfControl() && !l.cursory || slices.ContainsFunc(t.findings, func(f *finding) bool { return kindOf(f.Failure) == k })
		if t.followed[k]++; t.followed[k] > limit || dispensable && t.late.Load() || ctx.Err() != nil {
			return shelve(&t.unfollowed)
		}
		t.mu.Unlock()
		shrunk, shown := t.follow(ctx, l)
		if t.mu.Lock(); !shown {
			return shelve(&t.unrepeated)
		}
		l = shrunk
	}
	if f := t.like(l); f != nil {
		f.sightings++
		return true
	}
	plainer := &finding{l, 1}
	t.findings = append(slices.DeleteFunc(t.findings, func(f *finding) bool {
		if plainer.covers(f.lead) {
			plainer.sightings += f.sightings
		}
		return plainer.covers(f.lead)
	}), plainer)
	return true
}

// suspected widens a sighting of the control Service to all that its script had, as any of it may be to blame.
func suspected(s replay.Failure, world *script.World, last script.Step) replay.Failure {
	for _, name := range newDraft([]script.Step{{Actions: world.Rebuild()}}).services() {
		s.Traits = append(s.Traits, world.Traits(name)...)
	}
	if touched := newDraft([]script.Step{last}).services(); len(touched) > 0 {
		s.Service = touched[0]
	}
	s.Traits = slices.Compact(slices.Sorted(slices.Values(s.Traits)))
	return s
}
