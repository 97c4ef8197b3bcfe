package hostsetup

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/fixtures/agent/wire"
	"github.com/netdrill/netdrill/framework/profile"
)

var flannel = profile.Profile{CNI: profile.CNI{Name: profile.Flannel}}

func fitMachine() wire.Machine {
	return wire.Machine{
		CgroupVersion: 2, Controllers: []string{"cpu", "cpuset", "memory", "pids"}, Missing: map[string]string{},
		InotifyInstances: 512, InotifyWatches: 1 << 19, MemoryBytes: 8 * gib, FreeDiskBytes: 50 * gib,
	}
}

func TestEachShortfallStopsARunAndHasAFix(t *testing.T) {
	g := NewWithT(t)
	g.Expect(assess(fitMachine(), flannel)).To(HaveEach(HaveField("Status", OK)))
	for fix, spoil := range map[string]func(*wire.Machine){
		"modprobe br_netfilter": func(m *wire.Machine) { m.Missing[wire.BridgeNetfilter] = "no such file" },
		"cgroup_enable=memory":  func(m *wire.Machine) { m.Controllers = []string{"cpu", "cpuset", "pids"} },
		"max_user_instances":    func(m *wire.Machine) { m.InotifyInstances = 16 },
		"max_user_watches":      func(m *wire.Machine) { m.InotifyWatches = 100 },
		"give the engine 4 GiB": func(m *wire.Machine) { m.MemoryBytes = gib },
		"make room":             func(m *wire.Machine) { m.FreeDiskBytes = gib },
	} {
		machine := fitMachine()
		spoil(&machine)
		g.Expect(Report{Checks: assess(machine, flannel)}.Err()).To(MatchError(ContainSubstring(fix)))
	}
}

func TestAProfileIsAskedOnlyForTheModulesThatItUses(t *testing.T) {
	for name, modules := range map[string][]string{
		"flannel-iptables":  {wire.BridgeNetfilter, wire.VXLAN},
		"ptp-nftables-dual": {wire.IPv6},
		"cilium-ebpf":       {wire.VXLAN},
		"kindnet-ipvs":      {wire.IPVS},
	} {
		p, err := profile.Load(name)
		NewWithT(t).Expect(modulesFor(p), err).To(ConsistOf(append(modules, wire.NFTables, wire.Conntrack)), name)
	}
}

func TestTheEnginesNFTablesBackendIsRefused(t *testing.T) {
	for backend, status := range map[string]Status{"iptables": OK, "iptables+firewalld": OK, "nftables": Broken, "nftables+firewalld": Broken} {
		NewWithT(t).Expect(firewall(backend).Status).To(Equal(status), backend)
	}
}
