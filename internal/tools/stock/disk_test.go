//go:build engine && linux

package stock

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/internal/base/cache"
	"github.com/netdrill/netdrill/internal/base/command"
	"github.com/netdrill/netdrill/internal/base/debian"
	"github.com/netdrill/netdrill/internal/base/progress"
)

// stockDebian has no Go, and nothing that netdrill's own set-up would have installed.
var stockDebian = debian.RootFS{Suite: "trixie", Variant: "apt", Packages: []string{
	"linux-image-amd64", "systemd-sysv", "udev", "dbus", "apparmor", "openssh-server", "procps", "docker.io", "docker-cli",
}}

// guestFiles are what the emulator boots, and the keys by which the test and the guest know each other.
type guestFiles struct {
	kernel, initrd, disk, key, knownHosts string
}

// writeGuest makes a new disk, so that each test meets the machine as it was installed.
func writeGuest(ctx context.Context, t *testing.T, certificate []byte) guestFiles {
	t.Helper()
	g, dir := NewWithT(t), t.TempDir()
	run := func(args ...string) {
		t.Helper()
		g.Expect(command.New(args...).Run(ctx)).To(Succeed())
	}
	files := guestFiles{
		kernel: filepath.Join(dir, "kernel"), initrd: filepath.Join(dir, "initrd"), disk: filepath.Join(dir, "disk"),
		key: filepath.Join(dir, "key"), knownHosts: filepath.Join(dir, "known_hosts"),
	}
	root := filepath.Join(dir, "root")
	g.Expect(os.Mkdir(root, 0o755)).To(Succeed())
	run("tar", "-x", "--numeric-owner", "-f", installDebian(ctx, t), "-C", root)

	run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", files.key)
	userKey, err := os.ReadFile(files.key + ".pub")
	g.Expect(err).NotTo(HaveOccurred())
	hostKey, err := os.ReadFile(filepath.Join(root, "etc/ssh/ssh_host_ed25519_key.pub"))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(os.WriteFile(files.knownHosts, append([]byte("* "), hostKey...), 0o644)).To(Succeed())

	for name, text := range map[string]string{
		"etc/hostname":                    "stock\n",
		"etc/resolv.conf":                 "nameserver 10.0.2.3\n",
		"etc/systemd/network/wan.network": "[Match]\nName=en*\n[Network]\nAddress=10.0.2.15/24\nGateway=10.0.2.2\n",
		"etc/skel/.ssh/authorized_keys":   string(userKey),
		// The engine looks a registry up even behind a proxy, and no name server answers here.
		"etc/hosts": "127.0.0.1 localhost stock\n192.0.2.1 " + strings.Join(registryHosts, " ") + "\n",
		// No profile needs SCTP, so netdrill leaves it to the user to load.
		"etc/modules-load.d/sctp.conf":                      "sctp\n",
		"etc/registry.pem":                                  string(certificate),
		"etc/systemd/system/docker.service.d/registry.conf": "[Service]\nEnvironment=" + strings.Join(engineEnvironment("/etc/registry.pem"), " ") + "\n",
	} {
		file := filepath.Join(root, name)
		g.Expect(os.MkdirAll(filepath.Dir(file), 0o755)).To(Succeed())
		g.Expect(os.WriteFile(file, []byte(text), 0o644)).To(Succeed())
	}
	run("chroot", root, "useradd", "--create-home", "--groups=docker", "user")
	run("chroot", root, "systemctl", "enable", "systemd-networkd")

	run("cp", filepath.Join(root, "vmlinuz"), files.kernel)
	run("cp", filepath.Join(root, "initrd.img"), files.initrd)
	run("mke2fs", "-q", "-t", "ext4", "-d", root, files.disk, "40G")
	g.Expect(os.RemoveAll(root)).To(Succeed())
	return files
}

// installDebian returns an archive of stockDebian, from the cache if it is there.
func installDebian(ctx context.Context, t *testing.T) string {
	t.Helper()
	const archive = "rootfs.tar"
	g, log := NewWithT(t), progress.New(t.Output())
	g.Expect(debian.ThisHost().Provide(ctx, log, debian.BootstrapNeeds())).To(Succeed())
	store, err := cache.Open()
	g.Expect(err).NotTo(HaveOccurred())
	entry := store.Entry("stock-rootfs", fmt.Sprint(stockDebian))
	g.Expect(entry.Fill(ctx, func(dir string) error {
		return log.Step("install Debian for the guest", func() error { return stockDebian.Write(ctx, filepath.Join(dir, archive)) })
	})).To(Succeed())
	return entry.File(archive)
}
