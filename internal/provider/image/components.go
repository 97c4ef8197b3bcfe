package image

import (
	"context"
	"fmt"
	"path/filepath"
	"runtime"
	"time"

	"github.com/netdrill/netdrill/internal/base/debian"
)

const (
	debianSuite    = "bookworm"
	cniPluginsRoot = "github.com/containernetworking/plugins/plugins"
)

func (b Builder) containerd() *artifact {
	return b.compile(program{
		pin: "containerd", estimate: 2 * time.Minute, tags: "no_btrfs,no_devmapper,no_zfs",
		packages: under("github.com/containerd/containerd/v2/cmd", "containerd", "ctr", "containerd-shim-runc-v2"),
	})
}

func (b Builder) crictl() *artifact {
	return b.compile(program{pin: "crictl", estimate: 50 * time.Second, packages: []string{"sigs.k8s.io/cri-tools/cmd/crictl"}})
}

// etcd's program is named "server", after its package.
func (b Builder) etcd(r release) *artifact {
	return b.compile(program{pin: "etcd-" + r.Etcd, estimate: 40 * time.Second, packages: []string{"go.etcd.io/etcd/server/v3"}})
}

func (b Builder) cniPlugins() *artifact {
	return b.compile(program{
		pin: "cni-plugins", estimate: 15 * time.Second,
		packages: under(cniPluginsRoot, "main/bridge", "main/ptp", "main/loopback", "ipam/host-local", "meta/portmap"),
	})
}

func (b Builder) coreDNS() *artifact {
	return b.compile(program{
		pin: "coredns", estimate: 90 * time.Second, packages: []string{"."},
		main: &mainFile{text: embedded("components/coredns.main")},
	})
}

// flannel is built without the backends that need a cloud's SDK or cgo.
func (b Builder) flannel() *artifact {
	const module = "github.com/flannel-io/flannel"
	return b.compile(program{
		pin: "flannel", estimate: 70 * time.Second, packages: []string{"."},
		main: &mainFile{fromModule: module, dropImports: under(module+"/pkg/backend", "tencentvpc", "udp")},
	})
}

// kindFiles holds the entrypoint, units and settings of kind's base image, as files/.
func (b Builder) kindFiles() *artifact {
	return b.fetch(moduleFiles{name: "kind", what: "kind's node files", pin: "kind", module: "sigs.k8s.io/kind", paths: []string{"images/base/files"}})
}

const rootFSFile = "rootfs.tar"

func (b Builder) nodeRootFS() *artifact {
	return b.rootFS("node", 100*time.Second, debian.RootFS{Suite: debianSuite, Variant: "apt", Packages: []string{
		"systemd", "dbus", "conntrack", "iptables", "nftables", "iproute2", "ethtool", "util-linux", "mount", "kmod",
		"runc", "procps", "jq", "curl", "ca-certificates",
	}})
}

// toolsRootFS is the base of every image that runs inside a built node.
func (b Builder) toolsRootFS() *artifact {
	return b.rootFS("tools", 15*time.Second, debian.RootFS{Suite: debianSuite, Variant: "extract", Packages: []string{
		"busybox", "catatonit", "conntrack", "iproute2", "ipset", "iptables", "nftables",
	}})
}

func (b Builder) rootFS(name string, estimate time.Duration, rootFS debian.RootFS, without ...string) *artifact {
	return &artifact{
		Entry: b.Store.Entry(name+"-rootfs", append([]string{runtime.GOARCH, fmt.Sprint(rootFS)}, without...)...),
		task:  "install Debian packages for the " + name + " image", estimate: estimate, needs: debian.BootstrapNeeds(),
		build: func(ctx context.Context, dir string) error {
			return rootFS.Write(ctx, filepath.Join(dir, rootFSFile), without...)
		},
	}
}

func under(parent string, names ...string) []string {
	paths := make([]string, len(names))
	for i, name := range names {
		paths[i] = parent + "/" + name
	}
	return paths
}
