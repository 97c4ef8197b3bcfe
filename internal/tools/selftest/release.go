package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/netdrill/netdrill/internal/base/atomicfile"
	"github.com/netdrill/netdrill/internal/base/cache"
	"github.com/netdrill/netdrill/internal/base/command"
	"github.com/netdrill/netdrill/internal/base/progress"
	"github.com/netdrill/netdrill/internal/provider/image"
	"github.com/netdrill/netdrill/internal/report"
)

// release is a built-in profile at a version of Kubernetes. Scripts and scenarios need a run each.
type release struct {
	profile, kubernetes string
	scripts             bool
}

// play takes an old release from conda-forge where it can, as compiling one takes minutes.
func (r release) play(ctx context.Context, artifacts string, scenarios []string) (*report.Run, error) {
	profile := r.profile
	if !slices.Contains(image.Pinned(), r.kubernetes) && command.Exists("micromamba") {
		binaries, err := installed(ctx, r.kubernetes)
		if err != nil {
			return nil, err
		}
		// Beside the reports, whose commands to run a scenario again name it.
		profile = filepath.Join(artifacts, r.profile+"-"+r.kubernetes+".yaml")
		if err := atomicfile.Write(profile, fmt.Appendf(nil, "name: old-%s\nextends: %[1]s\nkubernetesBinaries: %q\n", r.profile, binaries)); err != nil {
			return nil, err
		}
	}
	what := runOf(scenarios...)
	if r.scripts {
		artifacts = filepath.Join(artifacts, "scripts")
		what = []string{"replay"}
		for _, scenario := range scenarios {
			what = append(what, scriptFile(scenario))
		}
	}
	return play(ctx, artifacts, what, "--profile", profile, "--k8s", r.kubernetes)
}

func installed(ctx context.Context, kubernetes string) (folder string, err error) {
	store, err := cache.Open()
	if err != nil {
		return "", err
	}
	entry := store.Entry("packaged-kubernetes", kubernetes)
	version := strings.TrimPrefix(kubernetes, "v")
	return entry.File("prefix"), entry.Fill(ctx, func(dir string) error {
		return progress.New(os.Stdout).Step("install Kubernetes "+kubernetes, func() error {
			return command.New("micromamba", "create", "--yes", "--prefix", filepath.Join(dir, "prefix"), "--override-channels", "--channel", "conda-forge",
				"kubernetes-server=="+version, "kubernetes-client=="+version).Run(ctx)
		})
	})
}
