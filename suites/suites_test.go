package suites

import (
	"os"
	"regexp"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/internal/base/command"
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

func TestMakePassesItsVariablesOnUntouched(t *testing.T) {
	const focus = `^(a|b)$|it's "$(shell echo x)" $HOME; *`
	printed, err := command.Command{
		Args: []string{"make", "--silent", "--old-file=build", "e2e", `NETDRILL=printf '<%s>'`, "FOCUS=" + focus, "KEEP=1"},
		Dir:  "..", Env: []string{"MAKEFLAGS=", "PROFILE=", "K8S=", "ARTIFACTS=", "IMAGES=", "SEED=", "HEADLINE=", "REPEAT="},
	}.Output(t.Context())
	NewWithT(t).Expect(printed, err).To(Equal("<run><--focus=" + focus + "><--keep=1>"))
}
