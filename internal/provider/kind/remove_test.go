//go:build engine

package kind

import (
	"os"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/internal/provider/docker"
)

func TestRemoveEndsANodeWithAFrozenPod(t *testing.T) {
	if _, err := os.Stat("/sys/fs/cgroup/freezer"); err != nil {
		t.Skip("only under cgroup v1 does a frozen process survive being killed")
	}
	g, ctx := NewWithT(t), t.Context()
	b := unsealedBridge(t)
	node := b.slot.name + "-frozen"
	g.Expect(docker.Docker("run", "--detach", "--name", node, "--label", kindLabel+"="+b.slot.name, "--network", "none",
		"--privileged", "--cgroupns", "private", "--entrypoint", "sleep", b.spec.Images.Node, "infinity").Run(ctx)).To(Succeed())
	g.Expect(docker.Exec(node, "sh", "-ec", `mkdir /sys/fs/cgroup/freezer/pod; cd /sys/fs/cgroup/freezer/pod
		sleep infinity >/dev/null 2>&1 &
		echo $! >cgroup.procs; echo FROZEN >freezer.state`).Run(ctx)).To(Succeed())

	g.Expect(b.slot.Remove(ctx)).To(Succeed())
	g.Expect(docker.List(ctx, "ps", "--all", "--quiet", "--filter", "name="+node)).To(BeEmpty())
}
