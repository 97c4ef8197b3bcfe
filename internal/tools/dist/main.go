// Command dist builds the release archives into dist/, with their checksums. It runs from the module's root, and takes
// platforms, such as linux/amd64, to build only those.
package main

import (
	"context"
	"crypto/sha256"
	"debug/buildinfo"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"

	"github.com/netdrill/netdrill/internal/base/atomicfile"
	"github.com/netdrill/netdrill/internal/base/command"
	"github.com/netdrill/netdrill/internal/base/progress"
	"github.com/netdrill/netdrill/internal/base/spelling"
	"github.com/netdrill/netdrill/internal/base/version"
	"github.com/netdrill/netdrill/internal/provider/image"
)

const (
	output = "dist"
	// tried is the one platform on which an archive has been run.
	tried = "linux/amd64"
)

var platforms = []string{tried, "linux/arm64", "darwin/amd64", "darwin/arm64"}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, os.Args[1:])
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "dist:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, chosen []string) error {
	if len(chosen) == 0 {
		chosen = platforms
	}
	for _, platform := range chosen {
		if !slices.Contains(platforms, platform) {
			return fmt.Errorf("unknown platform %q; %s", platform, spelling.Hint(platform, platforms))
		}
	}
	if err := os.RemoveAll(output); err != nil { // a release must not publish an earlier one's archives
		return err
	}
	log := progress.New(os.Stdout)
	var checksums []byte
	for _, platform := range chosen {
		err := log.Step("build for "+platform, func() error {
			name, archive, err := pack(ctx, platform)
			if err != nil {
				return err
			}
			checksums = fmt.Appendf(checksums, "%x  %s\n", sha256.Sum256(archive), name)
			return atomicfile.Write(filepath.Join(output, name), archive)
		})
		if err != nil {
			return err
		}
	}
	return atomicfile.Write(filepath.Join(output, "SHA256SUMS"), checksums)
}

// pack returns one platform's archive, and its name.
func pack(ctx context.Context, platform string) (name string, archive []byte, err error) {
	scratch, err := os.MkdirTemp("", "netdrill-dist-")
	if err != nil {
		return "", nil, err
	}
	defer os.RemoveAll(scratch)
	system, architecture, _ := strings.Cut(platform, "/")
	program, err := compile(ctx, system, architecture, scratch)
	if err != nil {
		return "", nil, err
	}
	info, err := buildinfo.ReadFile(program)
	if err != nil {
		return "", nil, err
	}
	files := []string{program, "LICENSE", "README.md"}
	if platform != tried {
		notice := filepath.Join(scratch, "NOT-YET-RUN")
		files = append(files, notice)
		err = os.WriteFile(notice, fmt.Appendf(nil, "This build, for %s, compiles but is not yet run.\n", platform), 0o644)
	}
	archive, packErr := tarball(files)
	return fmt.Sprintf("netdrill_%s_%s_%s.tar.gz", version.Of(info), system, architecture), archive, errors.Join(err, packErr)
}

// compile builds netdrill with all that official images lack inside. That goes in through an overlay, which leaves the checkout
// clean and so the version as its tag says.
func compile(ctx context.Context, system, architecture, scratch string) (program string, err error) {
	carried := filepath.Join(scratch, "carried")
	if err := image.Precompile(ctx, architecture, carried); err != nil {
		return "", err
	}
	replace := map[string]string{}
	err = fs.WalkDir(os.DirFS(carried), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			replace[filepath.Join(image.PrebuiltDir, name)] = filepath.Join(carried, name)
		}
		return err
	})
	if err != nil {
		return "", err
	}
	overlay := filepath.Join(scratch, "overlay.json")
	program = filepath.Join(scratch, "netdrill")
	text, err := json.Marshal(struct{ Replace map[string]string }{replace})
	if err := errors.Join(err, os.WriteFile(overlay, text, 0o644)); err != nil {
		return "", err
	}
	return program, command.Command{
		Args: []string{"go", "build", "-trimpath", "-buildvcs=auto", "-gcflags=all=-dwarf=false", "-ldflags=-s -w", "-overlay", overlay, "-o", program, "./cmd/netdrill"},
		Env:  []string{"CGO_ENABLED=0", "GOOS=" + system, "GOARCH=" + architecture},
	}.Run(ctx)
}
