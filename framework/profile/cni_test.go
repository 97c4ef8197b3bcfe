package profile_test

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/framework/profile"
)

func TestExtendingACNI(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	below := filepath.Join(dir, "below")
	g.Expect(os.Mkdir(below, 0o700)).To(Succeed())
	chart, archive, manifest := write(t, below, "chart.tgz", ""), write(t, below, "cni.tar", ""), write(t, dir, "cni.yaml", "")
	write(t, below, "base.yaml", header+"cni: {name: Mine, chart: chart.tgz, images: [cni.tar, 'mine:1'], values: {ipam: {mode: a, pool: b}}}")
	ipam := func(mode string) map[string]any {
		return map[string]any{"ipam": map[string]any{"mode": mode, "pool": "b"}}
	}

	for own, want := range map[string]profile.CNI{
		"":                                 {Name: "mine", Chart: chart, Images: []string{archive, "mine:1"}, Values: ipam("a")},
		"cni: {values: {ipam: {mode: c}}}": {Name: "mine", Chart: chart, Images: []string{archive, "mine:1"}, Values: ipam("c")},
		"cni: {images: ['mine:2']}":        {Name: "mine", Chart: chart, Images: []string{"mine:2"}, Values: ipam("a")},
		"cni: {manifests: [cni.yaml]}":     {Name: "custom", Manifests: []string{manifest}},
		"cni: {name: Flannel}":             {Name: "flannel"},
	} {
		g.Expect(profile.Load(write(t, dir, "top.yaml", "name: top\nextends: below/base.yaml\n"+own))).To(HaveField("CNI", want), own)
	}
}
