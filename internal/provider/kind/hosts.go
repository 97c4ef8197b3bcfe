package kind

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/netdrill/netdrill/fixtures/clients"
	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/internal/provider/docker"
	"github.com/netdrill/netdrill/internal/provider/image"
)

// nodeSysctls are in a file so that they come back when a node restarts.
const nodeSysctls = `# A node inherits this from the host, and without it only cross-node node ports fail.
net.ipv4.ip_forward = 1
# With ICMP rate-limited, most refusals would look like time-outs.
net.ipv4.icmp_ratemask = 0
`

const ipv6Sysctls = `net.ipv6.icmp.ratemask = 0
# A pod's gateway would be unusable for a second or two, while the node asks whether anyone else has its address.
net.ipv6.conf.all.accept_dad = 0
net.ipv6.conf.default.accept_dad = 0
`

// equipNode gives a node all that netdrill needs in it, the same for official and built images.
func (b *boot) equipNode(ctx context.Context, node cluster.Node) error {
	settings := nodeSysctls
	if b.spec.Profile.Has(model.IPv6) {
		settings += ipv6Sysctls
	}
	sysctls := docker.Exec(node.Hostname, "sh", "-ec", `cat > "$0"; sysctl --quiet --load "$0"`, "/etc/sysctl.d/99-netdrill.conf")
	if err := sysctls.WithInput(strings.NewReader(settings)).Run(ctx); err != nil {
		return err
	}
	// Starting and stopping pods takes whole cores for seconds. It must give way to the pods that carry the probes.
	if _, err := node.Run(ctx, "systemctl", "set-property", "kubelet.slice", "CPUWeight=2000"); err != nil {
		return err
	}
	programs := map[string]string{clients.Program: b.spec.Images.Agent.Program}
	for _, plugin := range b.spec.Images.CNIPlugins {
		programs["/opt/cni/bin/"+filepath.Base(plugin)] = plugin
	}
	for path, program := range programs {
		if err := feed(ctx, node.Host, program, "install", "/dev/stdin", path); err != nil {
			return err
		}
	}
	return load(ctx, node, b.spec.Images.ForNodes()...)
}

// load gives a node images, as it cannot reach a registry.
func load(ctx context.Context, node cluster.Node, archives ...image.Archive) error {
	for _, archive := range archives {
		if err := feed(ctx, node.Host, archive.Path, "ctr", "--namespace=k8s.io", "images", "import", "-"); err != nil {
			return err
		}
	}
	return nil
}

// feed runs a program in a host with one of our files as its input.
func feed(ctx context.Context, host cluster.Host, file string, args ...string) error {
	input, err := os.Open(file)
	if err != nil {
		return err
	}
	defer input.Close()
	return docker.Exec(host.Hostname, args...).WithInput(input).Run(ctx)
}
