//go:build engine

package changes

import (
	"os"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/internal/base/command"
	"github.com/netdrill/netdrill/internal/during"
	"github.com/netdrill/netdrill/internal/report"
	"github.com/netdrill/netdrill/internal/upgrade"
)

// netdrill returns the program's exit status.
func netdrill(t *testing.T, args ...string) int {
	t.Helper()
	process := command.New(append([]string{"../../../bin/netdrill"}, args...)...).Prepare(t.Context())
	process.Stdout = os.Stdout
	process.Stderr = os.Stderr
	err := process.Run()
	NewWithT(t).Expect(process.ProcessState).NotTo(BeNil(), "%v", err)
	return process.ProcessState.ExitCode()
}

func saved(t *testing.T, dir, id string) report.Scenario {
	t.Helper()
	g := NewWithT(t)
	runs, problems := report.Find(dir)
	g.Expect(problems).To(BeEmpty())
	g.Expect(runs).To(HaveLen(1))
	scenario, found := runs[0].Scenario(id)
	g.Expect(found).To(BeTrue())
	return scenario
}

func TestDuringFindsOnlyTheFrozenProxyAndReportsACommandThatFails(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	// The kubeconfig's folder is named after the cluster, and so are its nodes.
	const freeze = `node=$(basename "$(dirname "$KUBECONFIG")")-worker2
		docker exec "$node" pkill -STOP -x kube-proxy; sleep 25; docker exec "$node" pkill -CONT -x kube-proxy; exit 3`
	g.Expect(netdrill(t, "during", "--artifacts", dir, "--", "sh", "-ec", freeze)).To(Equal(report.ExitCouldNotRun))
	scenario := saved(t, dir, during.ID)
	g.Expect(scenario.Verdict).To(Equal(check.Fail))
	g.Expect(scenario.FailedVia()).To(ConsistOf("worker2"))
	g.Expect(scenario.Outages).To(ContainElement(And(HaveField("Kind", history.Canary), HaveField("Violation", check.StaleBackend))))
}

func TestASwitchOfModeLeavesAGapOnEveryNodeWhichABudgetAllows(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	g.Expect(netdrill(t, "upgrade", "--to", "flannel-nftables", "--focus", "^udp/nodeport-cross-node$", "--artifacts", dir)).To(Equal(report.ExitFailed))
	forward := saved(t, dir, upgrade.ForwardID)
	g.Expect(forward.FailedVia()).To(ConsistOf("control-plane", "worker", "worker2"))
	g.Expect(forward.Observations).To(ContainElement(And(HaveField("Row", "A node port at 127.0.0.1"), HaveField("Text", "YES"))))

	const required = "--require=flannel-iptables-to-flannel-nftables," + upgrade.ForwardID
	g.Expect(netdrill(t, "gate", required, dir)).To(Equal(report.ExitFailed))
	g.Expect(netdrill(t, "report", required, "--deadline", "budget=10s", "--out", t.TempDir(), dir)).To(Equal(report.ExitPassed))
}

func TestScaleMeasuresEveryNode(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	g.Expect(netdrill(t, "scale", "--services", "100", "--artifacts", dir)).To(Equal(report.ExitPassed))
	scenario := saved(t, dir, "scale/100")
	g.Expect(scenario.Measurements).To(HaveLen(3))
	g.Expect(scenario.Observations).To(ContainElement(And(HaveField("Column", ContainSubstring("kube-proxy")), HaveField("Point.Value", BeNumerically(">", 0)))))
	g.Expect(netdrill(t, "gate", "--require=scale/100", dir)).To(Equal(report.ExitPassed))
	g.Expect(netdrill(t, "gate", "--require=scale/1000", dir)).To(Equal(report.ExitCouldNotRun))
}
