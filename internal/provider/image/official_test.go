package image

import (
	"archive/tar"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/fstest"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/base/progress"
)

// fakeEngine puts a docker, and nothing else, on the PATH. It holds no image, and runs a script for any other command.
func fakeEngine(t *testing.T, script string) {
	t.Helper()
	dir := t.TempDir()
	program := "#!/bin/sh\nPATH=/usr/bin:/bin\n[ \"$1\" != image ] || exit 1\n" + script
	NewWithT(t).Expect(os.WriteFile(filepath.Join(dir, "docker"), []byte(program), 0o700)).To(Succeed())
	t.Setenv("PATH", dir)
}

func undecided(t *testing.T) Choice {
	t.Helper()
	choice, err := Choose(profile.Profile{}, "1.37", string(Auto))
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return choice
}

func TestImagesAreOfficialIfTheEngineCanPullThem(t *testing.T) {
	fakeEngine(t, `[ "$1" = pull ]`) // as behind a mirror, which nothing but a pull uses
	NewWithT(t).Expect(temporaryBuilder(t).Settle(t.Context(), undecided(t))).To(HaveField("Source", Official))
}

func TestAFailedPullIsShown(t *testing.T) {
	const refusal = "toomanyrequests: you have reached your pull rate limit"
	fakeEngine(t, `case $2 in kindest/node:*@sha256:*) echo "`+refusal+`" >&2; exit 1; esac`)
	g, b := NewWithT(t), temporaryBuilder(t)
	var shown strings.Builder
	b.Log = progress.New(&shown)

	choice, err := b.Settle(t.Context(), undecided(t))
	if runtime.GOOS == "linux" {
		g.Expect(choice, err).To(HaveField("Source", Built))
		g.Expect(shown.String()).To(MatchRegexp("built here.*" + refusal))
	} else {
		g.Expect(err).To(MatchError(ContainSubstring(refusal)))
	}

	choice = undecided(t)
	choice.Source = Official
	g.Expect(b.Provide(t.Context(), choice, profile.CNI{})).Error().To(MatchError(ContainSubstring(refusal)))
}

func TestAnInterruptedPullStartsNoBuild(t *testing.T) {
	fakeEngine(t, "")
	ctx, interrupt := context.WithCancel(t.Context())
	interrupt()
	NewWithT(t).Expect(temporaryBuilder(t).Settle(ctx, undecided(t))).Error().To(MatchError(context.Canceled))
}

func TestAnArchiveWithoutALayerIsNotKept(t *testing.T) {
	g, b := NewWithT(t), temporaryBuilder(t)
	saved := fstest.MapFS{
		"manifest.json": {Data: []byte(`[{"Config": "blobs/config", "Layers": ["blobs/shared", "blobs/own"]}]`)},
		"blobs/config":  {},
		"blobs/own":     {},
	}
	archive := filepath.Join(t.TempDir(), archiveFile)
	t.Setenv("SAVED", archive)
	fakeEngine(t, `[ "$1" = pull ] || cp "$SAVED" "$3"`)
	_, pulled := b.officialImage("shell", officialShell)

	writeFiles(g, archive, saved)
	g.Expect(b.make(t.Context(), pulled)).To(MatchError(ContainSubstring("lacks blobs/shared")))
	g.Expect(pulled.Exists()).To(BeFalse())
	g.Expect(ownArchive(archive)).Error().To(MatchError(ContainSubstring("lacks blobs/shared")))

	saved["blobs/shared"] = &fstest.MapFile{}
	writeFiles(g, archive, saved)
	g.Expect(b.make(t.Context(), pulled)).To(Succeed())
}

func writeFiles(g *WithT, archive string, files fs.FS) {
	file, err := os.Create(archive)
	g.Expect(err).NotTo(HaveOccurred())
	entries := tar.NewWriter(file)
	g.Expect(errors.Join(entries.AddFS(files), entries.Close(), file.Close())).To(Succeed())
}

func TestAReleaseNeedsNoOtherProgramForItsManifestsAndCharts(t *testing.T) {
	g, b := NewWithT(t), temporaryBuilder(t)
	t.Setenv("PATH", t.TempDir())
	g.Expect(b.make(t.Context(), b.fetch(ciliumChart))).To(MatchError(ContainSubstring("needs Go")))

	t.Cleanup(func() { prebuiltFiles = embeddedPrebuilt })
	prebuiltFiles = fstest.MapFS{
		"prebuilt/cilium-chart/cilium/templates/_helpers.tpl": {Data: []byte("helpers"), Mode: 0o444},
		"prebuilt/metallb/metallb-native.yaml":                {Data: []byte("manifest"), Mode: 0o444},
	}
	network, goals := b.cilium(Official)
	manifest := b.fetch(metalLBManifest)
	g.Expect(b.make(t.Context(), goals[0], manifest)).To(Succeed())
	g.Expect(os.ReadFile(filepath.Join(network.Chart, "templates/_helpers.tpl"))).To(BeEquivalentTo("helpers"))
	g.Expect(os.ReadFile(manifest.File("metallb-native.yaml"))).To(BeEquivalentTo("manifest"))
}
