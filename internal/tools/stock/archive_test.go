//go:build engine && linux

package stock

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/report"
)

func TestArchive(t *testing.T) {
	ctx := interruptible(t)
	supplies := gather(ctx, t)
	for _, store := range []imageStore{classicStore, containerdStore} {
		t.Run(string(store), func(t *testing.T) {
			g := NewWithT(t)
			u := userOfSecondEngine(ctx, t, supplies, store)
			u.install(ctx)
			u.passes(ctx, profile.Default, lightScenario)

			// By default a run wants the node image of a pinned digest, which this registry lacks.
			said, status := u.netdrill(ctx, "run", "--focus="+lightScenario)
			g.Expect(status).To(Equal(report.ExitCouldNotRun))
			g.Expect(said).To(MatchRegexp(`an official one could not be had: pull kindest/node:\S+@sha256:.*(not found|MANIFEST_UNKNOWN)`))
		})
	}
}
