package wedge

import (
	"fmt"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/fixtures"
	"github.com/netdrill/netdrill/framework/fault"
	. "github.com/netdrill/netdrill/framework/harness"
	"github.com/netdrill/netdrill/framework/profile"
)

var _ = It("[wedge/misroute] catches one Service's traffic reaching another's pod through a wedged node", Serial, Needs(profile.ProxyProcess, profile.AddressReuse), func(ctx SpecContext) {
	env := New(ctx)
	w := prepareWedge(ctx, env)
	old := w.web.Backends()
	freeze := env.Inject(ctx, fault.FreezeProxy(w.victim))
	replaced := w.replaceBackends(ctx)

	env.Inject(ctx, fault.ReuseAddress(old[0]))
	other := env.Deploy(ctx, fixtures.Workload{Name: "other", Replicas: 1, Nodes: []string{w.peer}})
	other.Expose(ctx)
	if got := other.Backends()[0].Addresses(); !slices.Equal(got, old[0].Addresses()) {
		env.Require(fmt.Errorf("the new pod has %s", got), "reuse the address "+old[0].MainAddress().String())
	}
	// Through any other node, one such answer fails the scenario without being asked about.
	Expect(w.stale.Since(ctx, replaced)).To(
		BeMisrouted(w.web.Backends()).Within(env.Deadlines.Programming).As("the other Service's answers are caught"))
	w.recordDetectors(ctx, "misroute", freeze, replaced)
	w.expectToCatchUp(ctx, freeze.Heal(ctx), env.Deadlines.Programming)
})
