package run

import (
	"io"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/internal/base/cache"
	"github.com/netdrill/netdrill/internal/base/progress"
	"github.com/netdrill/netdrill/internal/provider/kind"
	"github.com/netdrill/netdrill/internal/report"
)

// inSlot returns a run that holds its profile's slot. No cluster there can be reused.
func inSlot(t *testing.T, keep bool) *run {
	t.Helper()
	g := NewWithT(t)
	store, err := cache.Open()
	g.Expect(err).NotTo(HaveOccurred())
	r := &run{plan: plan{Options: Options{Artifacts: t.TempDir(), Repeat: 1, Keep: keep}}, log: progress.New(io.Discard), abort: func(err error) { t.Error(err) }}
	r.slot, err = kind.Acquire(t.Context(), store, "mine", "v1.37.2")
	g.Expect(err).NotTo(HaveOccurred())
	r.slot.Keep = keep
	r.results, err = newResults(r.plan, time.Now(), r.abort)
	g.Expect(err).NotTo(HaveOccurred())
	return r
}

func TestAKeptClusterIsNotReplacedOnceAScenarioFailedOnIt(t *testing.T) {
	for verdict, spared := range map[check.Verdict]bool{check.Pass: false, check.Fail: true, check.Inconclusive: true} {
		g := NewWithT(t)
		t.Setenv(cache.DirVariable, t.TempDir())
		first := inSlot(t, true)
		g.Expect(first.slot.RecordSettings(nil)).To(Succeed()) // as its boot would
		first.conclude(first.results.rounds[0], report.Scenario{ID: "udp/one", Verdict: verdict})
		first.slot.Release()

		for _, keep := range []bool{true, false} {
			next := inSlot(t, keep)
			g.Expect(next.useKept(t.Context(), kind.Spec{})).To(BeFalse())
			bootsElsewhere := next.slot.ScenarioLock() != first.slot.ScenarioLock()
			g.Expect(bootsElsewhere).To(Equal(spared), "%s, then a run with keep=%t", verdict, keep)
			g.Expect(next.slot.Keep).To(Equal(keep && !spared))
			next.slot.Release()
		}
	}
}
