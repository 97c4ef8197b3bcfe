package hostsetup

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/fixtures/agent/wire"
)

func TestEachShortfallStopsARunAndHasAFix(t *testing.T) {
	fit := func() wire.Machine {
		return wire.Machine{
			CgroupVersion: 2, Controllers: []string{"cpu", "cpuset", "memory", "pids"},
			InotifyInstances: 128, InotifyWatches: 1 << 19, MemoryBytes: 8 * gib, FreeDiskBytes: 50 * gib,
		}
	}
	g := NewWithT(t)
	g.Expect(Report{Checks: assess(fit())}.Err()).To(Succeed())
	for fix, spoil := range map[string]func(*wire.Machine){
		"modprobe br_netfilter": func(m *wire.Machine) { m.Missing = map[string]string{wire.BridgeNetfilter: "no such file"} },
		"cgroup_enable=memory":  func(m *wire.Machine) { m.Controllers = []string{"cpu", "cpuset", "pids"} },
		"max_user_instances":    func(m *wire.Machine) { m.InotifyInstances = 16 },
		"max_user_watches":      func(m *wire.Machine) { m.InotifyWatches = 100 },
		"give the engine 4 GiB": func(m *wire.Machine) { m.MemoryBytes = gib },
		"make room":             func(m *wire.Machine) { m.FreeDiskBytes = gib },
	} {
		machine := fit()
		spoil(&machine)
		g.Expect(Report{Checks: assess(machine)}.Err()).To(MatchError(ContainSubstring(fix)))
	}
}
