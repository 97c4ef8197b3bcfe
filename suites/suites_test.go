package suites

import (
	"os"
	"regexp"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/internal/base/command"
	"github.com/netdrill/netdrill/internal/run/durations"
)

func TestTheDocsDescribeExactlyTheScenariosThatExist(t *testing.T) {
	g := NewWithT(t)
	scenarios, err := catalogue()
	g.Expect(err).NotTo(HaveOccurred())
	page, err := os.ReadFile("../docs/scenarios.md")
	g.Expect(err).NotTo(HaveOccurred())

	var registered, documented []string
	for _, scenario := range scenarios {
		registered = append(registered, scenario.ID)
	}
	for _, row := range regexp.MustCompile("(?m)^\\| `([a-z-]+/[a-z-]+)`").FindAllSubmatch(page, -1) {
		documented = append(documented, string(row[1]))
	}
	g.Expect(documented).To(ConsistOf(registered))
	// Pipelines select and gate on these, so they may never change.
	g.Expect(registered).To(ContainElements("wedge/frozen", "node-loss/kill", "udp/nodeport-cross-node", "dns/statefulset-pod", "affinity/client-ip"))
}

func TestEveryScenarioHasARecordedDuration(t *testing.T) {
	g := NewWithT(t)
	scenarios, err := catalogue()
	g.Expect(err).NotTo(HaveOccurred())
	for _, scenario := range scenarios {
		duration, _ := durations.Of(scenario.ID)
		g.Expect(duration).To(BeNumerically(">", 0), "play %s, and then run `make durations`", scenario.ID)
	}
}

func TestMakePassesItsVariablesOnUntouched(t *testing.T) {
	const focus = `^(a|b)$|it's "$(shell echo x)" $HOME; *`
	printed, err := command.Command{
		Args: []string{"make", "--silent", "--old-file=build", "e2e", `NETDRILL=printf '<%s>'`, "FOCUS=" + focus, "SKIP=" + focus, "SHARD=2/4", "FAIL_FAST=1", "TIMEOUT=9m", "KEEP=1"},
		Dir:  "..", Env: []string{"MAKEFLAGS=", "PROFILE=", "K8S=", "ARTIFACTS=", "IMAGES=", "SEED=", "HEADLINE=", "REPEAT=", "VERBOSE="},
	}.Output(t.Context())
	NewWithT(t).Expect(printed, err).To(Equal("<run><--focus=" + focus + "><--skip=" + focus + "><--shard=2/4><--fail-fast=1><--timeout=9m><--keep=1>"))
}
