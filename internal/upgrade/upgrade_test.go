package upgrade

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/run"
)

// catalogue has every scenario that a built-in profile names, and one headline scenario.
func catalogue(t *testing.T) []run.Scenario {
	t.Helper()
	scenarios := []run.Scenario{{ID: "test/headline", Headline: true}}
	for _, name := range profile.BuiltIn() {
		p, err := profile.Load(name)
		NewWithT(t).Expect(err).NotTo(HaveOccurred())
		for _, deviation := range p.KnownDeviations {
			scenarios = append(scenarios, run.Scenario{ID: deviation.Scenario})
		}
	}
	return scenarios
}

func TestWhatCannotBeChangedInPlaceIsRefused(t *testing.T) {
	file := func(text string) string {
		path := filepath.Join(t.TempDir(), "profile.yaml")
		NewWithT(t).Expect(os.WriteFile(path, []byte("name: own\n"+text), 0o600)).To(Succeed())
		return path
	}
	const flannel = profile.Default
	for _, c := range []struct {
		from, version string
		Options
		refusal string
	}{
		{flannel, "", Options{To: "flannel-nftables", Rollback: true}, ""},
		{flannel, "1.36", Options{To: "flannel-nftables"}, ""},
		{flannel, "1.36", Options{ToKubernetes: "1.37"}, ""},
		{"cilium-iptables", "", Options{To: "cilium-ebpf"}, ""},
		{"cilium-ebpf", "", Options{To: file("extends: cilium-ebpf\ncni: {values: {bpf: {masquerade: true}}}"), Rollback: true}, ""},

		{flannel, "", Options{}, "say what to upgrade to"},
		{flannel, "", Options{To: flannel}, "nothing to change"},
		{flannel, "", Options{To: file("extends: flannel-iptables\ndeadlines: {programming: 9s}")}, "nothing to change"},
		{flannel, "", Options{To: "cilium-iptables"}, "differ in cni.name"},
		{flannel, "", Options{To: "ha-flannel-iptables"}, "nodes.controlPlanes"},
		{flannel, "", Options{To: "stock-flannel-iptables"}, "timings."},
		{"ptp-nftables-ipv6", "", Options{To: "ptp-nftables-dual"}, "differ in ipFamily"},
		{flannel, "1.35", Options{ToKubernetes: "1.37"}, "skips a minor version"},
		{flannel, "1.37", Options{ToKubernetes: "1.36"}, "cannot go back"},
		{flannel, "1.36", Options{ToKubernetes: "1.37", Rollback: true}, "cannot undo"},
		{"cilium-ebpf", "", Options{To: "cilium-iptables"}, "cannot be brought back"},
		{"cilium-iptables", "", Options{To: "cilium-ebpf", Rollback: true}, "cannot be brought back"},
	} {
		g := NewWithT(t)
		_, err := c.Plan(run.Options{Profile: c.from, Kubernetes: c.version, Images: "built"}, catalogue(t))
		if c.refusal == "" {
			g.Expect(err).NotTo(HaveOccurred(), "%+v", c)
		} else {
			g.Expect(err).To(MatchError(ContainSubstring(c.refusal)), "%+v", c)
		}
	}
}

func TestTheHeadlineScenariosArePlayedOnTheSecondProfile(t *testing.T) {
	g := NewWithT(t)
	options, err := Options{To: "flannel-nftables", Rollback: true}.Plan(run.Options{Profile: profile.Default, Images: "built"}, catalogue(t))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(options.Provider.Describe().Profile).To(And(HaveField("Name", "flannel-iptables-to-flannel-nftables"), HaveField("ProxyMode", profile.NFTables)))
	g.Expect(options.Scenarios(catalogue(t))).To(HaveExactElements(
		And(HaveField("ID", ForwardID), HaveField("Turn", run.First)), HaveField("ID", "test/headline"), And(HaveField("ID", BackID), HaveField("Turn", run.Last))))
}

func TestBehavioursThatDifferComeFirst(t *testing.T) {
	table := sideBySide([]behaviour{{"source", "own"}, {"loopback", "answered"}}, []behaviour{{"source", "own"}, {"loopback", "refused"}})
	text := func(o history.Observation) string { return o.Row + ": " + o.Text }
	NewWithT(t).Expect(table).To(HaveExactElements(
		WithTransform(text, Equal("loopback: answered")), WithTransform(text, Equal("loopback: refused")), WithTransform(text, Equal("loopback: YES")),
		HaveField("Row", "source"), HaveField("Row", "source"), HaveField("Text", "no")))
}
