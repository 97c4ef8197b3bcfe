package setup_test

import (
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/base/atomicfile"
	"github.com/netdrill/netdrill/internal/report"
	"github.com/netdrill/netdrill/internal/report/setup"
)

// checkout describes a profile in a folder of its own, in which one file may be other than usual.
func checkout(t *testing.T, changed string, edit func(*profile.Profile)) report.Setup {
	t.Helper()
	g := NewWithT(t)
	dir := t.TempDir()
	for _, name := range []string{"pool.yaml", "chart/templates/agent.yaml", "chart/.git/index", "cni.tar"} {
		content := "usual"
		if name == changed {
			content = "other"
		}
		g.Expect(atomicfile.Write(filepath.Join(dir, name), []byte(content))).To(Succeed())
	}
	p := profile.Profile{
		Name: "mine", Extends: filepath.Join(dir, "base.yaml"), KubernetesBinaries: dir,
		KnownDeviations: []profile.KnownDeviation{{Scenario: "udp/one", Since: "1.30"}},
		CNI: profile.CNI{
			Manifests: []string{filepath.Join(dir, "pool.yaml")}, Chart: filepath.Join(dir, "chart"), Images: []string{filepath.Join(dir, "cni.tar")},
			Values: map[string]any{"bpf": map[string]any{"mode": "native"}},
		},
	}
	edit(&p)
	described, err := setup.Of(p)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(p.CNI.Manifests[0]).To(BeARegularFile(), "the caller's profile keeps its paths")
	return described
}

func asItIs(*profile.Profile) {}

func TestAProfileIsTheSameOnAnotherMachine(t *testing.T) {
	NewWithT(t).Expect(checkout(t, "chart/.git/index", asItIs)).To(Equal(checkout(t, "", asItIs)))
}

func TestAProfileDiffersWithItsFiles(t *testing.T) {
	usual := checkout(t, "", asItIs)
	for file, key := range map[string]string{"pool.yaml": "cni.manifests", "chart/templates/agent.yaml": "cni.chart", "cni.tar": "cni.images"} {
		NewWithT(t).Expect(checkout(t, file, asItIs).Differences(usual)).To(ConsistOf(HavePrefix(key + " is ")))
	}
}

func TestAProfileDiffersWithAnyValue(t *testing.T) {
	usual := checkout(t, "", asItIs)
	for key, edit := range map[string]func(*profile.Profile){
		"cni.values":      func(p *profile.Profile) { p.CNI.Values["masquerade"] = false },
		"knownDeviations": func(p *profile.Profile) { p.KnownDeviations[0].Intermittent = true },
	} {
		NewWithT(t).Expect(checkout(t, "", edit).Differences(usual)).To(ConsistOf(HavePrefix(key + " is ")))
	}
}
