package image

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/netdrill/netdrill/internal/base/command"
	"github.com/netdrill/netdrill/internal/provider/docker"
)

// buildContainerPrefix starts the name of the container in which a node image is assembled. Its cache entry's key follows.
const buildContainerPrefix = "netdrill-build-"

// layout changes when this package would make another image from the same inputs.
const layout = "1"

//go:embed finish-node.sh
var finishNode string

// assemble makes one image, named after its component and its inputs.
func (b Builder) assemble(component string, c container, inputs ...*artifact) (Archive, *artifact) {
	built := &artifact{
		Entry: b.Store.Entry(component+"-image", append([]string{layout + c.tagPrefix}, keys(inputs)...)...),
		task:  "assemble the image of " + component, estimate: 5 * time.Second, inputs: inputs,
	}
	archive := Archive{Name: "netdrill/" + component + ":" + c.tagPrefix + built.Key, Path: built.File(archiveFile)}
	built.build = func(_ context.Context, dir string) error {
		return writeArchive(filepath.Join(dir, archiveFile), map[string]container{archive.Name: c})
	}
	return archive, built
}

// nodeParts are what a node image is made of.
type nodeParts struct {
	version                                                                   string
	kubernetes, containerd, crictl, etcd, coreDNS, plugins, kind, root, tools *artifact
	// overlays are further folders to copy over the node's root.
	overlays []*artifact
	// idleImages name further images for the node to hold, whose containers do nothing.
	idleImages []string
}

func (b Builder) partsOfNode(choice Choice) nodeParts {
	r := choice.release
	return nodeParts{
		version: r.Built, kubernetes: b.kubernetes(choice), containerd: b.containerd(), crictl: b.crictl(), etcd: b.etcd(r),
		coreDNS: b.coreDNS(), plugins: b.cniPlugins(), kind: b.kindFiles(), root: b.nodeRootFS(), tools: b.toolsRootFS(),
	}
}

// builtNode returns the name that a node image has in the engine, and the step that puts it there.
func (b Builder) builtNode(ctx context.Context, p nodeParts) (string, *artifact) {
	inputs := append([]*artifact{p.tools, p.root, p.kind, p.kubernetes, p.containerd, p.crictl, p.etcd, p.coreDNS, p.plugins}, p.overlays...)
	entry := b.Store.Entry("node", slices.Concat(keys(inputs), p.idleImages, []string{layout, finishNode})...)
	image := fmt.Sprintf("netdrill/node:%s-%s", strings.ReplaceAll(p.version, "+", "_"), entry.Key)
	return image, inEngine(ctx, image, &artifact{
		Entry: entry, task: "assemble the node image", estimate: time.Minute, inputs: inputs,
		build: func(ctx context.Context, dir string) error {
			return p.assemble(ctx, image, buildContainerPrefix+entry.Key, dir)
		},
	})
}

func (p nodeParts) assemble(ctx context.Context, image, buildContainer, scratch string) error {
	preloaded := filepath.Join(scratch, archiveFile)
	defer os.Remove(preloaded)
	pause, err := p.writeClusterImages(ctx, preloaded)
	if err != nil {
		return err
	}

	removeBuildContainer(ctx, buildContainer)
	defer removeBuildContainer(context.WithoutCancel(ctx), buildContainer)

	steps := []command.Command{
		docker.Docker("import", p.root.File(rootFSFile), buildContainer),
		docker.Docker("run", "--detach", "--name", buildContainer, "--network", "none",
			"--security-opt", "seccomp=unconfined", buildContainer, "sleep", "3600"),
		docker.Exec(buildContainer, "mkdir", "-p", "/opt/cni/bin"),
	}
	for _, file := range p.files(preloaded) {
		steps = append(steps, docker.Docker("cp", file[0], buildContainer+":"+file[1]))
	}
	steps = append(steps,
		docker.Exec(buildContainer, "bash", "-c", finishNode, "finish-node", p.version, pause),
		docker.Docker("commit",
			"--change", `ENTRYPOINT ["/usr/local/bin/entrypoint", "/sbin/init"]`, "--change", "CMD []",
			"--change", "ENV container=docker", "--change", "STOPSIGNAL SIGRTMIN+3",
			buildContainer, image),
	)
	for _, step := range steps {
		if err := step.Run(ctx); err != nil {
			return err
		}
	}
	return nil
}

// removeBuildContainer removes the container, and the image of the same name that it started from, if they exist.
func removeBuildContainer(ctx context.Context, buildContainer string) {
	_ = docker.Docker("rm", "--force", buildContainer).Run(ctx)
	_ = docker.Docker("rmi", buildContainer).Run(ctx)
}

// Clean removes what a killed build has left in the engine and the cache.
func (b Builder) Clean(ctx context.Context) error {
	buildContainers, err := docker.List(ctx, "images", "--filter", "reference="+buildContainerPrefix+"*", "--format", "{{.Repository}}")
	for _, buildContainer := range buildContainers {
		if b.Store.Abandoned("node", strings.TrimPrefix(buildContainer, buildContainerPrefix)) {
			removeBuildContainer(ctx, buildContainer)
		}
	}
	return errors.Join(err, b.Store.Clean())
}

// files lists what is copied into the node, as source and destination. Of the CNI plugins it has only those that the
// official image has, so that nothing comes to depend on more.
func (p nodeParts) files(preloaded string) [][2]string {
	files := [][2]string{
		{p.kind.File("files") + "/.", "/"},
		{p.containerd.Dir + "/.", "/usr/local/bin"},
		{p.crictl.File("crictl"), "/usr/local/bin"},
		{preloaded, "/kind/images.tar"},
	}
	for _, program := range []string{"kubelet", "kubeadm", "kubectl"} {
		files = append(files, [2]string{p.kubernetes.File(program), "/usr/bin"})
	}
	for _, plugin := range []string{"host-local", "loopback", "ptp", "portmap"} {
		files = append(files, [2]string{p.plugins.File(plugin), "/opt/cni/bin"})
	}
	for _, overlay := range p.overlays {
		files = append(files, [2]string{overlay.Dir + "/.", "/"})
	}
	return files
}

// writeClusterImages writes the images that kubeadm will ask for, and returns the name of the pause image.
// They carry upstream's names, so they go only into the node and never into the user's engine.
func (p nodeParts) writeClusterImages(ctx context.Context, file string) (pause string, err error) {
	names, err := command.New(p.kubernetes.File("kubeadm"), "config", "images", "list", "--kubernetes-version", p.version).Output(ctx)
	if err != nil {
		return "", err
	}
	idle := container{tools: p.tools.File(rootFSFile), entrypoint: []string{"/usr/bin/catatonit", "-P"}}
	containers := map[string]container{}
	for _, name := range p.idleImages {
		containers[name] = idle
	}
	for name := range strings.FieldsSeq(names) {
		component, _, _ := strings.Cut(path.Base(name), ":")
		c := container{tools: p.tools.File(rootFSFile), entrypoint: []string{"/usr/local/bin/" + component}}
		switch component {
		case "pause":
			pause = name
			c = idle
		case "etcd":
			c.programs = map[string]string{c.entrypoint[0]: p.etcd.File("server")}
		case "coredns":
			c.programs = map[string]string{c.entrypoint[0]: p.coreDNS.File("coredns")}
		default:
			c.programs = map[string]string{c.entrypoint[0]: p.kubernetes.File(component)}
		}
		containers[name] = c
	}
	return pause, writeArchive(file, containers)
}
