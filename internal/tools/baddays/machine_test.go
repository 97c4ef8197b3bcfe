//go:build engine

package baddays

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/prometheus/procfs"

	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/base/cache"
	"github.com/netdrill/netdrill/internal/base/progress"
	"github.com/netdrill/netdrill/internal/provider/docker"
	"github.com/netdrill/netdrill/internal/provider/hostsetup"
	"github.com/netdrill/netdrill/internal/provider/image"
)

// machine is what a bad day must leave as it found it.
type machine struct {
	t      *testing.T
	images image.Set
	before []string
	// settings are the kernel's, from before any run.
	settings map[string]string
}

// marker is in the environment of all that one test's runs start.
func marker(t *testing.T) string {
	t.Helper()
	return "NETDRILL_BAD_DAY=" + t.Name()
}

// prepare returns a machine with no cluster of netdrill's, and what looks to the engine like a user's own.
func prepare(t *testing.T) machine {
	t.Helper()
	g, ctx, log := NewWithT(t), t.Context(), progress.New(t.Output())
	store, err := cache.Open()
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(docker.Ensure(ctx, log, store)).To(Succeed())
	usual, err := profile.Load(profile.Default)
	g.Expect(err).NotTo(HaveOccurred())
	choice, err := image.Choose(usual, "", string(image.Built))
	g.Expect(err).NotTo(HaveOccurred())
	builder := image.Builder{Store: store, Log: log}
	// What a first run says that it mends is not among the settings that must stay.
	g.Expect(hostsetup.Prepare(ctx, builder, usual).Err()).To(Succeed())
	m := machine{t: t}
	m.images, err = builder.Provide(ctx, choice, usual.CNI)
	g.Expect(err).NotTo(HaveOccurred())
	clean(t)

	const bystander = "netdrill-bystander"
	t.Cleanup(func() {
		ctx := context.WithoutCancel(ctx)
		g.Expect(docker.Docker("rm", "--force", "--volumes", bystander).Run(ctx)).To(Succeed())
		g.Expect(docker.Docker("network", "rm", bystander).Run(ctx)).To(Succeed())
	})
	m.docker("network", "create", "--internal", bystander)
	m.docker("run", "--detach", "--name", bystander, "--network", bystander, "--label", "io.x-k8s.kind.cluster="+bystander,
		"--label", "io.x-k8s.kind.role=control-plane", "--entrypoint", "sleep", m.images.Node, "3600")
	t.Setenv("TMPDIR", t.TempDir())
	m.before = m.inventory()
	m.settings = hostSettings()
	return m
}

func (m machine) docker(args ...string) []string {
	m.t.Helper()
	output, err := docker.Docker(args...).Output(m.t.Context())
	NewWithT(m.t).Expect(err).NotTo(HaveOccurred())
	return strings.FieldsFunc(output, func(r rune) bool { return r == '\n' })
}

// inventory lists all that a run could leave, or harm.
func (m machine) inventory() []string {
	m.t.Helper()
	store, err := cache.Open()
	NewWithT(m.t).Expect(err).NotTo(HaveOccurred())
	found := slices.Concat(
		m.docker("ps", "--all", "--format", "container {{.Names}} {{.State}}"),
		m.docker("network", "ls", "--format", "network {{.Name}}"),
		m.docker("volume", "ls", "--format", "volume {{.Name}}"),
		m.docker("images", "--filter", "reference=netdrill-*", "--format", "image {{.Repository}}"),
		slices.DeleteFunc(m.docker("run", "--rm", "--name", "netdrill-inventory", "--network", "host", "--cap-add", "NET_ADMIN",
			"--entrypoint", "nft", m.images.Node, "list", "tables"), func(table string) bool { return !strings.Contains(table, "netdrill") }),
	)
	for _, pattern := range []string{store.Path("builds", "*.partial*"), store.Path("clusters", "*", "*"), filepath.Join(os.TempDir(), "*")} {
		files, _ := filepath.Glob(pattern) // the patterns are well formed
		found = append(found, files...)
	}
	processes, _ := procfs.AllProcs() // those that end meanwhile are not left
	for _, process := range processes {
		if environment, _ := process.Environ(); slices.Contains(environment, marker(m.t)) {
			arguments, _ := process.CmdLine()
			found = append(found, "process "+strings.Join(arguments, " "))
		}
	}
	return found
}

func (m machine) isAsItWas() {
	m.t.Helper()
	NewWithT(m.t).Eventually(m.inventory, 10*time.Second).Should(ConsistOf(m.before))
	m.hasItsSettings()
}

// newNode returns the container of a node that the test's run has booted.
func (m machine) newNode(name string) string {
	m.t.Helper()
	found := slices.DeleteFunc(m.inventory(), func(item string) bool {
		return slices.Contains(m.before, item) || !strings.HasSuffix(item, "-"+name+" running")
	})
	NewWithT(m.t).Expect(found).To(HaveLen(1))
	return strings.Fields(found[0])[1]
}
