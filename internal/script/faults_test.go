package script_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/script"
)

func TestFaultsAreCheckedAgainstTheirDeclarations(t *testing.T) {
	const (
		kill = "  - inject: {fault: kill-node, node: worker}\n"
		mark = "  - inject: {fault: mark-out-of-service, node: worker}\n"
	)
	for _, c := range []struct{ steps, want string }{
		{mark, "is for a node that has been killed or partitioned"},
		{kill + kill, "kill-node on worker is already held"},
		{kill + "  - inject: {fault: freeze-proxy, node: worker}", "worker is lost at this step"},
		{kill + mark + "  - heal: {fault: kill-node, node: worker}", "mark-out-of-service on worker must be healed first"},
		{"  - heal: {fault: restart-proxy, node: worker}", "mends itself"},
		{"  - inject: {fault: reuse-address, backend: web-0}", "a backend that has been removed"},
		{"  - inject: {fault: stop-controller-manager, node: worker}", "takes no node and no backend"},
		{kill + "  - inject: {fault: stop-controller-manager}", "cannot be held with a fault that breaks a node's pods"},
		{"  - inject: {fault: freeze-proxy, backend: web-0}", "takes a node, and no backend"},
	} {
		_, err := parse(t, steps+c.steps)
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring(c.want)), c.steps)
	}
}

func TestAFaultIsRefusedWhereTheProfileLacksWhatItNeeds(t *testing.T) {
	p := defaultProfile(t)
	p.ProxyMode = profile.NoKubeProxy
	err := script.NewWorld(p).Do(script.Inject{Fault: script.Fault{Name: "flush-rules", Node: "worker"}})
	NewWithT(t).Expect(err).To(MatchError(HavePrefix("flush-rules needs kube-proxy")))
}
