package image

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/base/debian"
)

// The official node image has kind install a storage provisioner, whose pod netdrill did not ask for.
const (
	provisionerImage    = "docker.io/kindest/local-path-provisioner:lookalike"
	provisionerManifest = `apiVersion: v1
kind: Namespace
metadata: {name: local-path-storage}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: local-path-provisioner, namespace: local-path-storage}
spec:
  selector:
    matchLabels: {app: local-path-provisioner}
  template:
    metadata:
      labels: {app: local-path-provisioner}
    spec:
      tolerations: [{key: node-role.kubernetes.io/control-plane, effect: NoSchedule}]
      containers: [{name: provisioner, image: "` + provisionerImage + `"}]
`
)

// Lookalikes builds stand-ins for the official images that flannel needs, for a test's registry to serve. Each has the
// name that a run pulls, if it asks for official images of choice's exact version.
func (b Builder) Lookalikes(ctx context.Context, choice Choice) ([]Archive, error) {
	choice.Source = Built
	flannel, goals, err := b.network(ctx, Built, profile.CNI{Name: profile.Flannel})
	if err != nil {
		return nil, err
	}
	node := b.lookalikeNode(ctx, choice)
	if err := b.make(ctx, append(goals, node)...); err != nil {
		return nil, err
	}
	metalLB, err := b.MetalLB(ctx, choice)
	if err != nil {
		return nil, err
	}
	haproxy, err := b.HAProxy(ctx, choice)
	if err != nil {
		return nil, err
	}
	return []Archive{
		{Name: choice.release.at(choice.Version()).officialImage(), Path: node.File(archiveFile)},
		{Name: officialFlannel, Path: flannel.Images[0].Path},
		{Name: officialController, Path: metalLB.Controller.Path},
		{Name: officialSpeaker, Path: metalLB.Speaker.Path},
		{Name: officialHAProxy, Path: haproxy.Path},
	}, nil
}

// lookalikeNode has the Debian release and the packages of kind's own base image. So it lacks D-Bus, which built nodes have.
func (b Builder) lookalikeNode(ctx context.Context, choice Choice) *artifact {
	parts := b.partsOfNode(choice)
	parts.root = b.rootFS("look-alike", 100*time.Second, debian.RootFS{Suite: "trixie", Variant: "apt", Packages: []string{
		"systemd", "conntrack", "iptables", "nftables", "iproute2", "ethtool", "util-linux", "mount", "kmod", "pigz",
		"fuse-overlayfs", "nfs-common", "open-iscsi", "e2fsprogs", "runc", "procps", "jq", "curl", "ca-certificates",
	}})
	parts.overlays = []*artifact{b.provisioner()}
	parts.idleImages = []string{provisionerImage}
	image, assembled := b.builtNode(ctx, parts)
	return &artifact{
		Entry: b.Store.Entry("look-alike-node", assembled.Key), task: "save the look-alike node image", estimate: 10 * time.Second,
		inputs: []*artifact{assembled},
		build:  func(ctx context.Context, dir string) error { return saveImage(ctx, image, dir) },
	}
}

func (b Builder) provisioner() *artifact {
	return &artifact{
		Entry: b.Store.Entry("look-alike-storage", provisionerManifest), task: "write the storage provisioner's manifest",
		build: func(_ context.Context, dir string) error {
			manifests := filepath.Join(dir, "kind", "manifests")
			if err := os.MkdirAll(manifests, 0o755); err != nil {
				return err
			}
			return os.WriteFile(filepath.Join(manifests, "default-storage.yaml"), []byte(provisionerManifest), 0o644)
		},
	}
}
