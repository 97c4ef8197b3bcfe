package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/base/progress"
	"github.com/netdrill/netdrill/internal/provider"
	"github.com/netdrill/netdrill/internal/report"
	"github.com/netdrill/netdrill/internal/report/reporttest"
)

// scriptedProvider notes each call, and returns the error that a test has set for it.
type scriptedProvider struct {
	calls []string
	errs  map[string]error
}

func (s *scriptedProvider) call(name string) error {
	s.calls = append(s.calls, name)
	return s.errs[name]
}

func (*scriptedProvider) Describe() provider.Description {
	return provider.Description{Profile: profile.Profile{Name: "mine"}, Offers: cluster.Offers{Dedicated: true}}
}

func (s *scriptedProvider) Prepare(context.Context, *progress.Log, func(error)) error {
	return s.call("Prepare")
}

func (s *scriptedProvider) Provide(context.Context, provider.Request) (provider.Provided, error) {
	return provider.Provided{Cluster: &cluster.Cluster{}}, s.call("Provide")
}

func (s *scriptedProvider) ProveHealthy(context.Context) error { return s.call("ProveHealthy") }

func (s *scriptedProvider) Failed(context.Context) error { return s.call("Failed") }

func (s *scriptedProvider) Release(context.Context) error { return s.call("Release") }

func (s *scriptedProvider) Close() { _ = s.call("Close") }

// claiming returns a disruptive scenario whose one claim is that a fact is "right".
func claiming(id, seen string) Scenario {
	play := func(context.Context, Handle) (*history.History, error) {
		claim := history.Claim{Kind: history.Is, Name: "the fact", Wanted: "right", Seen: seen}
		ending := history.Ending{Kind: history.Skipped, Reason: "nothing more to do"}
		return &history.History{Scenario: id, Claims: []history.Claim{claim}, Ending: ending}, nil
	}
	return Scenario{ID: id, Disruptive: true, Program: &Program{Play: play}}
}

// passing returns a disruptive scenario that leaves the history of a real pass.
func passing(t *testing.T, id string) Scenario {
	t.Helper()
	h, err := history.Load(reporttest.Copy(t).History(reporttest.Quick))
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	h.Scenario = id
	play := func(context.Context, Handle) (*history.History, error) { return h, nil }
	return Scenario{ID: id, Disruptive: true, Program: &Program{Play: play}}
}

func TestARunUsesItsProviderInOrderHoweverItEnds(t *testing.T) {
	trouble := errors.New("trouble")
	lost := provider.LostError{Cause: trouble, Advice: "clean up"}
	for name, test := range map[string]struct {
		seen     string
		errs     map[string]error
		calls    string
		verdicts []check.Verdict
		err      string
	}{
		"nothing goes wrong": {
			seen: "right", calls: "Prepare Provide ProveHealthy ProveHealthy Release Close", verdicts: []check.Verdict{check.Skipped, check.Skipped},
		},
		"scenarios fail": {
			calls: "Prepare Provide Failed ProveHealthy Failed ProveHealthy Release Close", verdicts: []check.Verdict{check.Fail, check.Fail},
		},
		"the run is refused": {errs: map[string]error{"Prepare": trouble}, calls: "Prepare", err: "trouble"},
		"no cluster comes up": {
			errs:  map[string]error{"Provide": trouble},
			calls: "Prepare Provide Release Close", verdicts: []check.Verdict{check.Inconclusive, check.Inconclusive},
		},
		"the cluster stays broken": {
			seen: "right", errs: map[string]error{"ProveHealthy": trouble},
			calls: "Prepare Provide ProveHealthy Failed Release Close", verdicts: []check.Verdict{check.Inconclusive, check.Inconclusive},
		},
		"the engine is lost": {
			errs:  map[string]error{"Failed": lost},
			calls: "Prepare Provide Failed ProveHealthy Close", verdicts: []check.Verdict{check.Inconclusive, check.Inconclusive}, err: "trouble\nclean up",
		},
		"the cluster cannot be removed": {
			seen: "right", errs: map[string]error{"Release": trouble},
			calls: "Prepare Provide ProveHealthy ProveHealthy Release Close", verdicts: []check.Verdict{check.Skipped, check.Skipped}, err: "trouble",
		},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			from := &scriptedProvider{errs: test.errs}
			p := plan{
				Options: Options{Artifacts: t.TempDir(), Repeat: 1}, provider: from,
				scenarios: []Scenario{claiming("test/one", test.seen), claiming("test/two", test.seen)},
			}
			final, err := p.carryOut(t.Context(), io.Discard)

			g.Expect(strings.Join(from.calls, " ")).To(Equal(test.calls))
			g.Expect(fmt.Sprint(cmp.Or(err, errors.New("")))).To(Equal(test.err))
			var verdicts []check.Verdict
			for _, scenario := range cmp.Or(final, &report.Run{}).Scenarios {
				verdicts = append(verdicts, scenario.Verdict)
			}
			g.Expect(verdicts).To(Equal(test.verdicts))
		})
	}
}
