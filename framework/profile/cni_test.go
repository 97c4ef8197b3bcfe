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

func TestValuesFilesLieBetweenInheritedValuesAndOwnOnes(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	write(t, dir, "chart.tgz", "")
	write(t, dir, "base.yaml", header+"cni: {chart: chart.tgz, namespace: mine, values: {a: base, b: base}}")
	write(t, dir, "first.yaml", "b: first\nc: first\nenabled: yes")
	write(t, dir, "second.yaml", "c: second\nd: second")
	p, err := profile.Load(write(t, dir, "top.yaml", "name: top\nextends: base.yaml\ncni: {valuesFiles: [first.yaml, second.yaml], values: {d: own}}"))
	g.Expect(p.CNI.Values, err).To(Equal(map[string]any{"a": "base", "b": "first", "c": "second", "d": "own", "enabled": true}))
	g.Expect(p.CNI.TargetNamespace()).To(Equal("mine"))
}
