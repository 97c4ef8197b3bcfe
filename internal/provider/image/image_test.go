package image

import (
	"crypto/sha256"
	"fmt"
	"go/version"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/clusters"
	"github.com/netdrill/netdrill/internal/base/cache"
	"github.com/netdrill/netdrill/internal/base/progress"
)

func TestPinsAgree(t *testing.T) {
	g := NewWithT(t)
	own, err := os.ReadFile("../../../go.mod")
	g.Expect(err).NotTo(HaveOccurred())
	kind := regexp.MustCompile(`sigs.k8s.io/kind v\S+`).Find(own)
	g.Expect(embedded("components/kind.mod")).To(ContainSubstring(string(kind)), "a node's files must be those of the kind that boots it")
	_, flannel, _ := strings.Cut(officialFlannel, ":")
	g.Expect(embedded("components/flannel.mod")).To(ContainSubstring("flannel-io/flannel " + flannel))
	g.Expect(embedded("components/cilium.mod")).To(ContainSubstring(ciliumModule + " v" + ciliumVersion))
	g.Expect(Pinned()).To(Equal([]string{"1.35", "1.36", "1.37"}))
	for _, r := range releases() {
		g.Expect(embedded("components/etcd-" + r.Etcd + ".mod")).To(ContainSubstring("server/v3 " + r.Etcd + "."))
	}
	g.Expect(string(own)).NotTo(ContainSubstring("replace"), "go install refuses a module with replacements")
}

func TestTheWorkflowsGoCanBuildEveryComponent(t *testing.T) {
	g := NewWithT(t)
	text, err := os.ReadFile("../../../go.mod")
	g.Expect(err).NotTo(HaveOccurred())
	toolchain := regexp.MustCompile(`(?m)^toolchain (\S+)`).FindSubmatch(text)
	g.Expect(toolchain).NotTo(BeNil(), "go.mod must name a toolchain")
	pins, err := fs.Glob(clusters.Files, "components/*.mod")
	g.Expect(pins, err).NotTo(BeEmpty())
	for _, pin := range pins {
		needed := "go" + regexp.MustCompile(`(?m)^go (\S+)`).FindStringSubmatch(embedded(pin))[1]
		g.Expect(version.Compare(string(toolchain[1]), needed)).To(BeNumerically(">=", 0), "%s needs %s", pin, needed)
	}
}

func temporaryBuilder(t *testing.T) Builder {
	t.Helper()
	t.Setenv(cache.DirVariable, t.TempDir())
	store, err := cache.Open()
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return Builder{Store: store, Log: progress.New(t.Output())}
}

func TestCalicosImagesComeFromItsPinnedManifest(t *testing.T) {
	const manifest = "containers:\n  - image: example.com/cni:v1\n  - name: node\n    image: \"example.com/node:v1\"\n  - image: example.com/cni:v1\n"
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, manifest) }))
	defer server.Close()
	g, b, url := NewWithT(t), temporaryBuilder(t), server.URL+"/calico.yaml"
	g.Expect(b.calico(t.Context(), url, calicoSHA256)).Error().To(MatchError(ContainSubstring("not the pinned")))

	network, pulls, err := b.calico(t.Context(), url, fmt.Sprintf("%x", sha256.Sum256([]byte(manifest))))
	g.Expect(pulls, err).To(HaveLen(2))
	g.Expect(network.Images).To(HaveExactElements(HaveField("Name", "example.com/cni:v1"), HaveField("Name", "example.com/node:v1")))
	g.Expect(os.ReadFile(network.Manifest)).To(BeEquivalentTo(manifest))
}

func TestABuildResumesAfterItsLastFinishedStep(t *testing.T) {
	g, store := NewWithT(t), temporaryBuilder(t).Store
	step := func(name string, inputs ...*artifact) *artifact {
		return &artifact{Entry: store.Entry(name), inputs: inputs}
	}
	shared, done := step("shared"), step("done", step("no longer needed"))
	node, cni := step("node", shared, done), step("cni", shared)
	g.Expect(done.Fill(t.Context(), func(string) error { return nil })).To(Succeed())
	g.Expect(plan(nil, []*artifact{node, cni})).To(Equal([]*artifact{shared, node, cni}))
}
