package image

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/base/command"
	"github.com/netdrill/netdrill/internal/provider/docker"
)

const (
	kubernetesModule = "k8s.io/kubernetes"
	versionTimeout   = 20 * time.Second
)

var kubernetesPrograms = profile.KubernetesPrograms()

// kubernetes holds kubernetesPrograms.
func (b Builder) kubernetes(c Choice) *artifact {
	if c.binaries != "" {
		return b.copyBinaries(c.binaries)
	}
	r := c.release
	number := version.MustParseMajorMinor(r.Minor)
	p := program{pin: r.pin(), estimate: 9 * time.Minute, packages: under(kubernetesModule+"/cmd", kubernetesPrograms...)}
	for _, stamped := range []string{"k8s.io/component-base/version", "k8s.io/client-go/pkg/version"} {
		p.stamps = append(p.stamps,
			fmt.Sprintf("%s.gitVersion=%s", stamped, r.Built),
			fmt.Sprintf("%s.gitMajor=%d", stamped, number.Major()),
			fmt.Sprintf("%s.gitMinor=%d", stamped, number.Minor()),
		)
	}
	if !r.pinned() {
		p.resolve = func(ctx context.Context, dir string) error { return requireKubernetes(ctx, dir, r.Built, p.packages) }
	}
	return b.compile(p)
}

// Kubernetes takes these modules from its own tree, which its module's archive leaves out. Each is published by itself.
var stagedModule = regexp.MustCompile(`(?m)^\s*(\S+) => \./staging/`)

// requireKubernetes makes dir a module that can build a release. Go's checksum database vouches for what it downloads.
func requireKubernetes(ctx context.Context, dir, version string, packages []string) error {
	wanted := kubernetesModule + "@" + version
	if err := goTool(dir, "mod", "init", "netdrill.test/kubernetes").Run(ctx); err != nil {
		return err
	}
	file, err := goTool(dir, "list", "-m", "-f", "{{.GoMod}}", wanted).Output(ctx)
	if err != nil {
		return fmt.Errorf("cannot get Kubernetes %s as a Go module; a profile's kubernetesBinaries can bring it instead: %w", version, err)
	}
	upstream, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	edits := []string{"mod", "edit", "-require", wanted}
	for _, staged := range stagedModule.FindAllSubmatch(upstream, -1) {
		edits = append(edits, "-replace", fmt.Sprintf("%s=%[1]s@v0%s", staged[1], strings.TrimPrefix(version, "v1")))
	}
	if err := goTool(dir, edits...).Run(ctx); err != nil {
		return err
	}
	return goTool(dir, append([]string{"list", "-mod=mod", "-deps"}, packages...)...).Run(ctx)
}

// withBinaries takes Kubernetes, and its version, from the programs in a folder.
func (c Choice) withBinaries(folder string) (Choice, error) {
	if c.Source == Official {
		return Choice{}, errors.New("kubernetesBinaries go into a node image that is built here, so the images cannot be official")
	}
	c.Source = Built
	c.binaries = profile.ProgramsFolder(folder)
	missing := slices.DeleteFunc(slices.Clone(kubernetesPrograms), func(name string) bool {
		info, err := os.Stat(filepath.Join(c.binaries, name))
		return err == nil && info.Mode().IsRegular()
	})
	if len(missing) > 0 {
		return Choice{}, fmt.Errorf("kubernetesBinaries: %s lacks %s", c.binaries, strings.Join(missing, ", "))
	}
	ctx, cancel := context.WithTimeout(context.Background(), versionTimeout)
	defer cancel()
	found, err := command.New(filepath.Join(c.binaries, "kubeadm"), "version", "--output", "short").Output(ctx)
	if err != nil {
		return Choice{}, fmt.Errorf("kubernetesBinaries must be able to run on this machine: %w", err)
	}
	return c.adopt(found, c.binaries)
}

// copyBinaries keys the programs by their sizes and times, as a developer builds many into one folder.
func (b Builder) copyBinaries(folder string) *artifact {
	programs := under(folder, kubernetesPrograms...)
	identity := slices.Clone(programs)
	for _, program := range programs {
		if info, err := os.Stat(program); err == nil { // copying reports a program that cannot be read
			identity = append(identity, fmt.Sprint(info.Size(), info.ModTime().UnixNano()))
		}
	}
	return &artifact{
		Entry: b.Store.Entry("own-kubernetes", identity...), task: "copy the Kubernetes binaries", estimate: 5 * time.Second,
		build: func(ctx context.Context, dir string) error {
			return command.New(append([]string{"install", "--target-directory", dir}, programs...)...).Run(ctx)
		},
	}
}

// versionIn returns the version of Kubernetes in a node image, and pulls that if need be.
func (b Builder) versionIn(ctx context.Context, image string) (string, error) {
	if _, err := b.present(ctx, image); err != nil {
		return "", err
	}
	name := "netdrill-version-" + strings.ToLower(rand.Text()[:6])
	found, err := docker.Docker("run", "--rm", "--name", name, "--network", "none", "--entrypoint", "cat", image, "/kind/version").Output(ctx)
	if err != nil {
		return "", fmt.Errorf("it is not one of kind's: %w", err)
	}
	return found, nil
}
