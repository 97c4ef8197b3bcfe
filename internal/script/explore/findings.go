package explore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/netdrill/netdrill/fixtures"
	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/run"
	"github.com/netdrill/netdrill/internal/script"
	"github.com/netdrill/netdrill/internal/script/replay"
)

func (l lead) title() string {
	if len(l.Traits) == 0 {
		return l.Symptom.String()
	}
	return fmt.Sprintf("%s, with %s", l.Symptom, strings.Join(l.Traits, ", "))
}

func (e *exploration) origin(l lead) string {
	return fmt.Sprintf("%s\nFrom script %d of seed %d, on %s at %s.", l.title(), l.index, e.handle.Seed, e.profile.Name, e.handle.Cluster.Kubernetes)
}

// confirm replays each finding from its saved file, as a user would, and returns the table of them.
func (e *exploration) confirm(ctx context.Context) (table []history.Observation, err error) {
	slices.SortFunc(e.triage.findings, func(a, b *finding) int { // the new ones first, and of those the quick
		return cmp.Or(strings.Compare(a.Known, b.Known), len(a.script.Steps)-len(b.script.Steps), strings.Compare(a.title(), b.title()))
	})
	for i, f := range e.triage.findings {
		name := replay.Slug(fmt.Sprint(i+1, " ", f.Symptom))
		file, err := e.save(f.script, findingsDir, name, e.origin(f.lead))
		if err != nil {
			return nil, err
		}
		saved, err := script.Load(file, e.profile)
		if err != nil {
			return nil, err
		}
		if ctx.Err() != nil {
			continue
		}
		verdict := e.replayFinding(ctx, replay.Scenario("finding/"+name, f.title(), saved), f)
		if verdict == check.Pass { // what passes when it is replayed is no finding
			e.triage.unrepeated = append(e.triage.unrepeated, f.lead)
			if err := os.Remove(file); err != nil {
				return nil, err
			}
			continue
		}
		for _, cell := range [][2]string{
			{"Verdict", string(verdict)},
			{"Sightings", fmt.Sprint(f.failures)},
			{"Steps", fmt.Sprint(len(saved.Steps))},
			{"Needs", cmp.Or(strings.Join(f.Traits, ", "), "only a plain Service")},
			{"Script", file},
		} {
			table = append(table, history.Observation{Table: "Findings", Row: fmt.Sprint(i+1, ". ", f.Symptom), Column: cell[0], Text: cell[1]})
		}
	}
	return table, nil
}

// replayFinding plays a finding, unless it is a known bug that the profile does not excuse, which would fail every
// search. When the time is up, it plays one only if that could change the verdict.
func (e *exploration) replayFinding(ctx context.Context, scenario run.Scenario, f *finding) check.Verdict {
	if f.Blocks {
		e.handle.Withhold(scenario, check.Skipped, "already found, and fails when it is replayed: "+f.Known)
		return check.Skipped
	}
	if time.Now().After(e.schedule.confirmingEnds()) && (f.Known != "" || e.failed) {
		e.handle.Withhold(scenario, check.Skipped, "there was no time left to replay "+scenario.Program.Script)
		return check.Skipped
	}
	verdict := e.handle.Play(ctx, scenario).Verdict
	e.failed = e.failed || verdict == check.Fail
	return verdict
}

// saveLeads keeps the leads that came to nothing, as one may be a bug that depends on timing.
func (e *exploration) saveLeads() (err error) {
	for _, l := range slices.Concat(e.triage.unrepeated, e.triage.unfollowed) {
		_, unsaved := e.save(l.script, leadsDir, replay.Slug(fmt.Sprint(l.index, " ", len(l.script.Steps), " ", l.Symptom)), "Not confirmed: "+e.origin(l))
		err = errors.Join(err, unsaved)
	}
	return err
}

// plainScript shows that the search has left the cluster working.
func plainScript(p profile.Profile) script.Script {
	const name = "plain"
	service := fixtures.Service(name, func(s *corev1.Service) { s.Spec.Ports = s.Spec.Ports[1:] })
	backend := script.Backend{Group: script.Ref{Name: name}, Node: p.Nodes.WorkerNames()[0], Labels: service.Spec.Selector, Ports: script.DefaultPorts(), Ready: true}
	return script.Script{Origin: searchID, Steps: []script.Step{{Line: 1, Actions: []script.Action{script.Start{Backend: backend}, script.ApplyService{Service: service}}}}}
}
