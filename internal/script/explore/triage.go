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
	// mostSuspects is how many leads of the control Service are followed. It is higher than mostLeads, as most such leads
	// come from scripts that only played beside the cause, and are quickly cleared.
	mostSuspects = 40
	// incident is how near in time two scripts' troubles with their control Services are taken to have one cause.
	incident = 10 * time.Second
)

// lead is a failure, and the script that was played up to it.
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

func kindOf(failure replay.Failure) kind {
	if failure.Known != "" {
		return kind{known: failure.Known}
	}
	return kind{symptom: failure.Symptom}
}

// finding is a lead that has been shrunk, and stands for all that are like it.
type finding struct {
	lead

	failures int
}

// covers reports whether a lead is of the finding's kind, and has every trait that the finding could not do without. One
// finding is enough for a known deviation.
func (f *finding) covers(l lead) bool {
	lacks := func(trait string) bool { return !slices.Contains(l.Traits, trait) }
	return kindOf(f.Failure) == kindOf(l.Failure) && (f.Known != "" || !slices.ContainsFunc(f.Traits, lacks))
}

// triage turns leads into findings.
type triage struct {
	// shrink shrinks a lead, or says that it did not show again.
	shrink func(context.Context, lead) (lead, bool)

	// late is set once the leads have had their time. Only the first lead of a new symptom is then followed.
	late    atomic.Bool
	working sync.WaitGroup
	mu      sync.Mutex
	// queues take each kind's leads one at a time, as the first may explain the rest.
	queues   map[kind]*sync.Mutex
	waiting  map[kind]int
	followed map[kind]int
	findings []*finding
	// suspects are the leads of the control Service. They wait until they can be played alone.
	suspects []lead
	// unrepeated leads did not show again.
	unrepeated []lead
	// unfollowed leads were beyond the limit.
	unfollowed []lead
}

func newTriage(shrink func(context.Context, lead) (lead, bool)) *triage {
	return &triage{shrink: shrink, queues: map[kind]*sync.Mutex{}, waiting: map[kind]int{}, followed: map[kind]int{}}
}

// familiar reports whether a failure is like a finding, or would have to wait for a lead that may explain it.
func (t *triage) familiar(failure replay.Failure) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.waiting[kindOf(failure)] > 0 || t.findingFor(lead{Failure: failure}) != nil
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

// outstanding returns how many new bugs there seem to be, and how many suspects wait.
func (t *triage) outstanding() (news, suspects int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for k, waiting := range t.waiting {
		if k.known == "" && (waiting > 0 || t.hasFindingOf(k)) {
			news++
		}
	}
	return news, len(t.suspects)
}

func (t *triage) hasFindingOf(k kind) bool {
	return slices.ContainsFunc(t.findings, func(f *finding) bool { return kindOf(f.Failure) == k })
}

// finish follows the leads that are left, and then the suspects one by one. Those get half the time, if there are any.
func (t *triage) finish(ctx context.Context, until time.Time) {
	allowance := time.Until(until)
	if len(t.suspects) > 0 {
		allowance /= 2
	}
	timer := time.AfterFunc(allowance, func() { t.late.Store(true) })
	defer timer.Stop()
	t.working.Wait()
	t.late.Store(!time.Now().Before(until))
	timer.Reset(time.Until(until))

	var causes []lead
	uncleared := slices.Clone(t.suspects)
	for _, cursory := range []bool{true, false} {
		uncleared = slices.DeleteFunc(uncleared, func(suspect lead) bool {
			during := func(other lead) bool { return other.seen.Sub(suspect.seen).Abs() < incident }
			known := func(other lead) bool { return during(other) && t.findingFor(other) != nil }
			if t.findingFor(suspect) == nil && (slices.ContainsFunc(causes, during) || slices.ContainsFunc(t.suspects, known)) {
				return true // another script's lead explains the suspect's failure
			}
			suspect.cursory = cursory
			explained := t.examine(ctx, suspect, mostSuspects)
			if explained {
				causes = append(causes, suspect)
			}
			return explained
		})
	}
	t.unrepeated = slices.DeleteFunc(t.unrepeated, func(l lead) bool {
		return slices.ContainsFunc(causes, func(cause lead) bool { return l.Symptom.OfControl() && cause.seen.Sub(l.seen).Abs() < incident })
	})
}

// findingFor returns the finding that covers a lead, or nil.
func (t *triage) findingFor(l lead) *finding {
	if i := slices.IndexFunc(t.findings, func(f *finding) bool { return f.covers(l) }); i >= 0 {
		return t.findings[i]
	}
	return nil
}

// examine reports whether a lead belongs to a finding, old or new.
func (t *triage) examine(ctx context.Context, l lead, limit int) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.findingFor(l) == nil {
		setAside := func(with *[]lead) bool {
			if !l.cursory {
				*with = append(*with, l)
			}
			return false
		}
		k := kindOf(l.Failure)
		dispensable := l.Symptom.OfControl() && !l.cursory || k.known != "" || t.hasFindingOf(k) || !l.Symptom.OfControl() && t.followed[k] > 0
		t.followed[k]++
		if t.followed[k] > limit || dispensable && t.late.Load() || ctx.Err() != nil {
			return setAside(&t.unfollowed)
		}
		t.mu.Unlock()
		shrunk, shown := t.shrink(ctx, l)
		t.mu.Lock()
		if !shown {
			return setAside(&t.unrepeated)
		}
		l = shrunk
	}
	if f := t.findingFor(l); f != nil {
		f.failures++
		return true
	}
	plainer := &finding{l, 1}
	t.findings = append(slices.DeleteFunc(t.findings, func(f *finding) bool {
		if plainer.covers(f.lead) {
			plainer.failures += f.failures
		}
		return plainer.covers(f.lead)
	}), plainer)
	return true
}

// withAllTraits widens a failure of the control Service to all that its script had, as any of it may be to blame.
func withAllTraits(failure replay.Failure, world *script.World, last script.Step) replay.Failure {
	for _, name := range newDraft([]script.Step{{Actions: world.Rebuild()}}).services() {
		failure.Traits = append(failure.Traits, world.Traits(name)...)
	}
	if touched := newDraft([]script.Step{last}).services(); len(touched) > 0 {
		failure.Service = touched[0]
	}
	failure.Traits = slices.Compact(slices.Sorted(slices.Values(failure.Traits)))
	return failure
}
