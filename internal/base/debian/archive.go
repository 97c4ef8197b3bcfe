package debian

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/netdrill/netdrill/internal/base/command"
)

// MirrorVariable names the environment variable that chooses the Debian mirror.
const MirrorVariable = "NETDRILL_DEBIAN_MIRROR"

const keyring = "/usr/share/keyrings/debian-archive-keyring.gpg"

// BootstrapNeeds is what RootFS.Write needs of the host.
func BootstrapNeeds() Needs {
	return Needs{"mmdebstrap": "mmdebstrap", keyring: "debian-archive-keyring"}
}

// RootFS describes a Debian root file system.
type RootFS struct {
	Suite    string
	Variant  string // one of mmdebstrap's variants
	Packages []string
}

// Write writes the file system as a tar archive, without the paths that match some shell patterns.
func (r RootFS) Write(ctx context.Context, archive string, without ...string) error {
	args := []string{
		"mmdebstrap", "--format=tar", "--variant=" + r.Variant, "--include=" + strings.Join(r.Packages, ","),
		"--dpkgopt=path-exclude=/usr/share/man/*", "--dpkgopt=path-exclude=/usr/share/locale/*",
	}
	for _, pattern := range without {
		args = append(args, `--extract-hook=rm -rf "$1"`+pattern)
	}
	args = append(args, r.Suite, archive)
	if uri := mirror(ctx); uri != "" {
		args = append(args, uri)
	}
	return command.New(args...).Run(ctx)
}

// Unpack extracts packages of another Debian release into dir, leaving the host's own package lists alone.
func Unpack(ctx context.Context, suite, dir string, packages ...string) error {
	uri := mirror(ctx)
	if uri == "" {
		return fmt.Errorf("apt knows no Debian mirror: run apt-get update, or set %s", MirrorVariable)
	}
	scratch, err := os.MkdirTemp(dir, "apt-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	if err := os.MkdirAll(filepath.Join(scratch, "lists", "partial"), 0o755); err != nil {
		return err
	}
	sources := filepath.Join(scratch, "sources.list")
	if err := os.WriteFile(sources, fmt.Appendf(nil, "deb [signed-by=%s] %s %s main\n", keyring, uri, suite), 0o644); err != nil {
		return err
	}

	for _, action := range [][]string{{"update", "--error-on=any"}, append([]string{"download"}, packages...)} {
		private := aptGet(append([]string{
			"-o", "Dir::Etc::SourceList=" + sources, "-o", "Dir::Etc::SourceParts=/dev/null",
			"-o", "Dir::State::Lists=" + filepath.Join(scratch, "lists"), "-o", "Dir::Cache=" + scratch,
		}, action...)...)
		private.Dir = scratch
		if err := private.Run(ctx); err != nil {
			return err
		}
	}
	debs, err := filepath.Glob(filepath.Join(scratch, "*.deb"))
	if err != nil {
		return err
	}
	for _, deb := range debs {
		if err := command.New("dpkg", "--extract", deb, dir).Run(ctx); err != nil {
			return err
		}
	}
	return nil
}

// mirror returns the Debian mirror that this machine is set up to use, or "" if it has none.
func mirror(ctx context.Context) string {
	if uri := os.Getenv(MirrorVariable); uri != "" {
		return uri
	}
	known := func() string {
		uris, _ := command.New("apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian").Output(ctx)
		first, _, _ := strings.Cut(uris, "\n")
		return first
	}
	// apt lists a source only once it has fetched its index, which a new machine has not.
	if host := ThisHost(); known() == "" && host.MayInstall() && host.Distribution == "debian" {
		_ = aptGet("update").Run(ctx) // a failure shows as an unknown mirror
	}
	return known()
}
