package fault

import (
	"os"
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/framework/profile"
)

func defaultProfile(t *testing.T) profile.Profile {
	t.Helper()
	p, err := profile.Load(profile.Default)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return p
}

func TestEveryDeclarationIsComplete(t *testing.T) {
	g := NewWithT(t)
	p := defaultProfile(t)
	for name, d := range declarations {
		g.Expect(p.Lacks(d.Needs)).To(BeEmpty(), name)
		g.Expect(d.Recovery).NotTo(BeNil(), name)
		if d.OfRemovedPod != nil {
			g.Expect(d.OnNode).To(BeNil(), name)
			g.Expect(d.Reach).To(Equal(Momentary), name)
			continue
		}
		if d.OfCluster != nil {
			g.Expect(d.OnNode).To(BeNil(), name)
			continue
		}
		g.Expect(d.OnNode).NotTo(BeNil(), name)
		g.Expect(ExtentOf(d.OnNode(worker))).To(HaveField("Node", worker), name)
	}
}

func TestANameCannotBeDeclaredTwice(t *testing.T) {
	NewWithT(t).Expect(func() { declare(declarations[RestartProxyName]) }).To(PanicWith(ContainSubstring(RestartProxyName)))
}

func TestTheManualListsEveryFaultWithItsDeadline(t *testing.T) {
	g := NewWithT(t)
	page, err := os.ReadFile("../../docs/scripts.md")
	g.Expect(err).NotTo(HaveOccurred())
	_, section, _ := strings.Cut(string(page), "\n## Faults\n")
	section, _, _ = strings.Cut(section, "\n## ")

	documented := map[string]string{}
	rows := regexp.MustCompile(`(?m)^\| (.+) \| .+ \| (\w+) \|$`)
	for _, row := range rows.FindAllStringSubmatch(section, -1) {
		for name := range strings.SplitSeq(row[1], ", ") {
			documented[strings.Trim(name, "`")] = row[2]
		}
	}
	declared := map[string]string{}
	deadlines := defaultProfile(t).Deadlines()
	for name, d := range declarations {
		declared[name] = d.Recovery(deadlines).Name
	}
	g.Expect(documented).To(Equal(declared))
}
