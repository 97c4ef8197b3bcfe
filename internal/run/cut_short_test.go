package run

import (
	"context"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/internal/report"
)

// hanging returns a disruptive scenario that plays until it is interrupted.
func hanging(id string) Scenario {
	play := func(ctx context.Context, _ Handle) (*history.History, error) {
		<-ctx.Done()
		return nil, ctx.Err()
	}
	return Scenario{ID: id, Disruptive: true, Program: &Program{Play: play}}
}

func TestARunThatIsCutShortReleasesItsClusterAndDoesNotPass(t *testing.T) {
	for name, test := range map[string]struct {
		conduct   Conduct
		scenarios []Scenario
		verdict   check.Verdict
		reason    string
	}{
		"fail fast": {Conduct{FailFast: true}, []Scenario{claiming("test/one", ""), claiming("test/two", "")}, check.Fail, "--fail-fast ended the run, as test/"},
		"time-out":  {Conduct{Timeout: 500 * time.Millisecond}, []Scenario{hanging("test/one"), hanging("test/two")}, check.Inconclusive, "the --timeout of 500ms ran out"},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			from := &scriptedProvider{}
			p := plan{Options: Options{Artifacts: t.TempDir(), Repeat: 2, Conduct: test.conduct}, provider: from, scenarios: test.scenarios}
			var out strings.Builder
			g.Expect(p.carryOut(t.Context(), &out)).To(HaveField("Verdict", test.verdict))
			g.Expect(strings.Join(from.calls, " ")).To(HaveSuffix("Release Close"))
			g.Expect(out.String()).To(ContainSubstring("scenarios not run: " + test.reason))

			repeats, problems := report.Find(p.Artifacts)
			g.Expect(problems).To(BeEmpty())
			g.Expect(repeats).To(HaveLen(2))
			g.Expect(repeats[0].Covered().NotRun).To(BeNumerically(">=", 1))
			g.Expect(repeats[1].Problems()).To(ConsistOf(HavePrefix("2 of 2 scenarios not run: " + test.reason)))
		})
	}
}

func TestARunThatPassesInTimeIsNotCutShortAndSaysHowFarItIs(t *testing.T) {
	for _, verbose := range []bool{false, true} {
		g := NewWithT(t)
		p := plan{
			Options:  Options{Artifacts: t.TempDir(), Repeat: 1, Conduct: Conduct{FailFast: true, Timeout: time.Hour, Verbose: verbose}},
			provider: &scriptedProvider{}, scenarios: []Scenario{passing(t, "test/one"), passing(t, "test/two")},
		}
		var out strings.Builder
		g.Expect(p.carryOut(t.Context(), &out)).To(And(HaveField("Verdict", check.Pass), HaveField("Deadlines", ContainElement(HaveField("Name", "programming")))))
		g.Expect(out.String()).To(MatchRegexp(`(?s)PASS in \d+s \(1 of 2, about \d+s left\).*PASS in \d+s \(2 of 2\)`))
		g.Expect(strings.Contains(out.String(), "deadline for programming")).To(Equal(verbose))
	}
}
