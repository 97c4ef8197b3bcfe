//go:build engine

package baddays

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/internal/provider/docker"
	"github.com/netdrill/netdrill/internal/report"
)

// selfChanging are the writable sysctls that the kernel changes by itself. Its other counters are read-only.
var selfChanging = []string{"/proc/sys/kernel/ns_last_pid", "/proc/sys/kernel/perf_event_max_sample_rate"}

// hostSettings returns what `sysctl -a` shows, by file, without the counters.
func hostSettings() map[string]string {
	settings := map[string]string{}
	// A device's settings go when it does, and some settings cannot be read: neither is compared.
	_ = filepath.WalkDir("/proc/sys", func(file string, _ fs.DirEntry, _ error) error {
		info, err := os.Stat(file)
		isSetting := err == nil && info.Mode().IsRegular() && info.Mode().Perm()&0o200 != 0
		if !isSetting || slices.Contains(selfChanging, file) {
			return nil
		}
		if value, err := os.ReadFile(file); err == nil {
			settings[file] = strings.TrimSpace(string(value))
		}
		return nil
	})
	return settings
}

func (m machine) hasItsSettings() {
	m.t.Helper()
	var changes []string
	for file, now := range hostSettings() {
		before, existed := m.settings[file]
		if existed && now != before {
			changes = append(changes, file+" went from "+before+" to "+now)
		}
	}
	NewWithT(m.t).Expect(changes).To(BeEmpty())
}

func TestHostSettings(t *testing.T) {
	g, m := NewWithT(t), prepare(t)
	g.Expect(m.settings).To(HaveKey("/proc/sys/kernel/panic_on_oops"))
	defer clean(t) // if it fails early

	r := startRun(t, t.TempDir(), quick, "--keep")
	g.Eventually(func() int {
		m.hasItsSettings()
		return r.ExitCode()
	}, bootLimit, time.Second).ShouldNot(Equal(-1))
	g.Expect(r.ExitCode()).To(Equal(report.ExitPassed))

	worker := m.newNode("worker")
	m.cannotChangeTheHost(m.newNode("control-plane"))
	m.cannotChangeTheHost(worker)

	m.docker("kill", worker)
	m.docker("start", worker)
	g.Eventually(func() error {
		return docker.Exec(worker, "pgrep", "--exact", "kube-proxy").Run(t.Context())
	}, endLimit, time.Second).Should(Succeed())
	m.cannotChangeTheHost(worker)
	m.hasItsSettings()

	clean(t)
	m.isAsItWas()
}

// cannotChangeTheHost asks what a node could write, and writes nothing. Comparing values proves nothing on a host that
// already has those that the node wants.
func (m machine) cannotChangeTheHost(node string) {
	m.t.Helper()
	g := NewWithT(m.t)
	privilegedPod := "/proc/" + m.docker("exec", node, "pgrep", "--exact", "kube-proxy")[0] + "/root"
	for _, root := range []string{"", privilegedPod} {
		writable := m.docker("exec", node, "find", root+"/proc/sys", root+"/sys/module", "-type", "f", "-writable")
		g.Expect(writable).To(ContainElement(root + "/proc/sys/net/ipv4/ip_forward"))
		g.Expect(writable).NotTo(ContainElement(MatchRegexp("/(nf_conntrack_max|nf_hooks_lwtunnel)$")))
		for _, file := range writable {
			if !strings.HasPrefix(file, root+"/proc/sys/net/") {
				g.Expect(m.docker("exec", node, "stat", "--file-system", "--format=%T", file)).To(ConsistOf("tmpfs"), "%s can write the host's %s", node, file)
			}
		}
	}
	// What kubelet and systemd set in the node has taken hold there.
	for setting, value := range map[string]string{"kernel.panic": "10", "vm.overcommit_memory": "1", "net.ipv4.icmp_ratemask": "0"} {
		g.Expect(m.docker("exec", node, "sysctl", "--values", setting)).To(ConsistOf(value), setting)
	}
}
