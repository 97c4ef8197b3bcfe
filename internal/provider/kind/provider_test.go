package kind

import (
	"io"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/base/cache"
	"github.com/netdrill/netdrill/internal/base/progress"
)

// inSlot returns a provider that holds its profile's slot. No cluster there can be reused.
func inSlot(t *testing.T, keep bool) *Provider {
	t.Helper()
	g := NewWithT(t)
	store, err := cache.Open()
	g.Expect(err).NotTo(HaveOccurred())
	slot, err := Acquire(t.Context(), store, "mine", "v1.37.2")
	g.Expect(err).NotTo(HaveOccurred())
	slot.Keep = keep
	return &Provider{options: Options{Keep: keep}, log: progress.New(io.Discard), slot: slot}
}

func TestAKeptClusterIsNotReplacedOnceAScenarioFailedOnIt(t *testing.T) {
	for _, failed := range []bool{false, true} {
		g := NewWithT(t)
		t.Setenv(cache.DirVariable, t.TempDir())
		first := inSlot(t, true)
		g.Expect(first.drift(false, nil)).To(BeEmpty()) // as its boot would
		if failed {
			g.Expect(first.slot.recordFailure()).To(Succeed())
		}
		first.Close()

		for _, keep := range []bool{true, false} {
			next := inSlot(t, keep)
			g.Expect(next.useKept(t.Context(), Spec{})).To(BeFalse())
			bootsElsewhere := next.slot.name != first.slot.name
			g.Expect(bootsElsewhere).To(Equal(failed), "failed=%t, then a run with keep=%t", failed, keep)
			g.Expect(next.slot.Keep).To(Equal(keep && !failed))
			next.Close()
		}
	}
}

func TestAKeptClusterIsComparedWithItselfAsItBooted(t *testing.T) {
	g := NewWithT(t)
	t.Setenv(cache.DirVariable, t.TempDir())
	p := inSlot(t, true)
	defer p.Close()
	p.profile.ProxyMode = profile.IPTables
	g.Expect(p.drift(false, map[string]string{"syncPeriod": "9s"})).To(BeEmpty())
	g.Expect(p.drift(true, map[string]string{"syncPeriod": "9s", "proxyMode": "nftables"})).To(ConsistOf("proxyMode is nftables, not iptables"))
}
