package image

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/framework/profile"
)

func TestAVersionChoosesItsReleaseAndItsEtcd(t *testing.T) {
	for asked, want := range map[[2]string][3]string{
		{"", "auto"}:                 {"v1.36.8", "auto", "v3.6"},
		{"1.37", "auto"}:             {"v1.37.2", "auto", "v3.7"},
		{"v1.37", "Official"}:        {"v1.37.0", "official", "v3.7"},
		{"1.37.2", "auto"}:           {"v1.37.2", "built", "v3.7"},
		{"v1.37.0", "auto"}:          {"v1.37.0", "official", "v3.7"},
		{"v1.37.0", "built"}:         {"v1.37.0", "built", "v3.7"},
		{"1.30", "built"}:            {"v1.30.14", "built", "v3.5"},
		{"1.33.6", "auto"}:           {"v1.33.6", "auto", "v3.5"},
		{"v1.38.0-alpha.1", "built"}: {"v1.38.0-alpha.1", "built", "v3.7"},
	} {
		g := NewWithT(t)
		choice, err := Choose(profile.Profile{Kubernetes: "1.36"}, asked[0], asked[1])
		g.Expect([3]string{choice.Version(), string(choice.Source), choice.release.Etcd}, err).To(Equal(want))
	}
}

func TestAMalformedVersionIsRefused(t *testing.T) {
	for _, asked := range []string{"latest", "1", "1.37.", "1.37x", "1.37-rc.1", "1.37.2.1", "1.37.02", "v1.37.2 v1.36.1"} {
		_, err := Choose(profile.Profile{}, asked, "auto")
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring("is not a Kubernetes version")), asked)
	}
}

func TestADigestPinsOnlyItsOwnRelease(t *testing.T) {
	for version, image := range map[string]string{"1.36": `^kindest/node:v1.36.4@sha256:\w{64}$`, "1.36.1": `^kindest/node:v1.36.1$`} {
		choice, err := Choose(profile.Profile{}, version, "official")
		NewWithT(t).Expect(choice.release.officialImage(), err).To(MatchRegexp(image))
	}
}

func TestACNIThatCannotBeBuiltTakesOfficialImages(t *testing.T) {
	g, p := NewWithT(t), profile.Profile{CNI: profile.CNI{Name: profile.Kindnet}}
	g.Expect(Choose(p, "1.37", "auto")).To(HaveField("Source", Official))
	g.Expect(Choose(p, "1.37", "built")).Error().To(MatchError(ErrOnlyOfficial))
	p.CNI.Manifests = []string{"mine.yaml"}
	g.Expect(Choose(p, "1.37", "built")).To(HaveField("Source", Built))
}

func TestAFolderOfBinariesDecidesTheVersion(t *testing.T) {
	g, p := NewWithT(t), profile.Profile{KubernetesBinaries: t.TempDir()}
	bin := filepath.Join(p.KubernetesBinaries, "kubernetes/server/bin")
	g.Expect(os.MkdirAll(bin, 0o700)).To(Succeed())
	for _, program := range kubernetesPrograms {
		g.Expect(os.WriteFile(filepath.Join(bin, program), []byte("#!/bin/sh\necho v1.33.4+mine\n"), 0o700)).To(Succeed())
	}
	for _, asked := range []string{"", "1.33", "1.33.4", "v1.33.4+mine"} {
		choice, err := Choose(p, asked, "auto")
		g.Expect([]string{choice.Version(), choice.release.Etcd, choice.binaries}, err).To(Equal([]string{"v1.33.4+mine", "v3.5", bin}), asked)
	}
	g.Expect(Choose(p, "1.3", "auto")).Error().To(MatchError(ContainSubstring("has Kubernetes v1.33.4+mine, and 1.3 was asked for")))
	g.Expect(Choose(p, "", "official")).Error().To(MatchError(ContainSubstring("cannot be official")))
	g.Expect(os.Remove(filepath.Join(bin, "kube-proxy"))).To(Succeed())
	g.Expect(Choose(p, "", "auto")).Error().To(MatchError(HaveSuffix("lacks kube-proxy")))
}
