package image

import (
	"os"
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/internal/cache"
)

func TestChoose(t *testing.T) {
	for asked, want := range map[[2]string][2]string{
		{"1.37", "auto"}:      {"v1.37.2", "auto"},
		{"v1.37", "Official"}: {"v1.37.0", "official"},
		{"1.37.2", "auto"}:    {"v1.37.2", "built"},
		{"v1.37.0", "auto"}:   {"v1.37.0", "official"},
	} {
		choice, err := Choose(asked[0], asked[1])
		NewWithT(t).Expect(err).NotTo(HaveOccurred())
		NewWithT(t).Expect([2]string{choice.Version(), string(choice.Source)}).To(Equal(want))
	}
}

func TestPinsAgree(t *testing.T) {
	g := NewWithT(t)
	own, err := os.ReadFile("../../go.mod")
	g.Expect(err).NotTo(HaveOccurred())
	kind := regexp.MustCompile(`sigs.k8s.io/kind v\S+`).Find(own)
	g.Expect(embedded("components/kind.mod")).To(ContainSubstring(string(kind)), "a node's files must be those of the kind that boots it")
	_, flannel, _ := strings.Cut(officialFlannel, ":")
	g.Expect(embedded("components/flannel.mod")).To(ContainSubstring("flannel-io/flannel " + flannel))
	g.Expect(string(own)).NotTo(ContainSubstring("replace"), "go install refuses a module with replacements")
}

func TestABuildResumesAfterItsLastFinishedStep(t *testing.T) {
	g := NewWithT(t)
	t.Setenv(cache.DirVariable, t.TempDir())
	store, err := cache.Open()
	g.Expect(err).NotTo(HaveOccurred())
	step := func(name string, inputs ...*artifact) *artifact {
		return &artifact{Entry: store.Entry(name), inputs: inputs}
	}
	shared, done := step("shared"), step("done", step("no longer needed"))
	node, cni := step("node", shared, done), step("cni", shared)
	g.Expect(os.Mkdir(done.Dir, 0o700)).To(Succeed())
	g.Expect(plan(nil, []*artifact{node, cni})).To(Equal([]*artifact{shared, node, cni}))
}
