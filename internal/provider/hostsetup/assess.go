package hostsetup

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/netdrill/netdrill/fixtures/agent/wire"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/profile"
)

const gib = 1 << 30

// assess judges what was found. The lower bounds are what three nodes need; the higher ones leave room to spare.
func assess(m wire.Machine, p profile.Profile) []Check {
	checks := []Check{cgroups(m)}
	for _, module := range modulesFor(p) {
		checks = append(checks, kernelModule(m, module))
	}
	return append(checks,
		inotify("instances", m.InotifyInstances, grade(m.InotifyInstances, 64, 512), 512),
		inotify("watches", m.InotifyWatches, grade(m.InotifyWatches, 8192, 65536), 524288),
		Check{
			Name: "memory", Status: grade(m.MemoryBytes, 2*gib, 4*gib), Found: fmt.Sprintf("%.1f GiB", float64(m.MemoryBytes)/gib),
			Fix: "give the engine 4 GiB or more",
		},
		Check{
			Name: "disk", Status: grade(m.FreeDiskBytes, 4*gib, 15*gib), Found: fmt.Sprintf("%.1f GiB free for the engine", float64(m.FreeDiskBytes)/gib),
			Fix: "make room: a cluster takes 4 GiB, and building its images 10 GiB more",
		},
	)
}

func modulesFor(p profile.Profile) []string {
	modules := []string{wire.NFTables, wire.Conntrack}
	switch {
	case p.CNI.Name == profile.Flannel || p.CNI.OwnObjects(): // the user's own may use either
		modules = append(modules, wire.BridgeNetfilter, wire.VXLAN)
	case p.CNI.Name == profile.Cilium:
		modules = append(modules, wire.VXLAN)
	}
	if p.ProxyMode == profile.IPVS {
		modules = append(modules, wire.IPVS)
	}
	if p.Has(model.IPv6) {
		modules = append(modules, wire.IPv6)
	}
	return modules
}

func kernelModule(m wire.Machine, module string) Check {
	check := Check{
		Name: "kernel: " + module, Status: OK, Found: "present", Fix: "sudo modprobe " + module,
		remedy: &remedy{"load the kernel module " + module, []string{"load-module", module}},
	}
	if why, missing := m.Missing[module]; missing {
		check.Status = Broken
		check.Found = "missing (" + why + ")"
	}
	return check
}

func inotify(resource string, limit int, status Status, raised int) Check {
	setting := "fs.inotify.max_user_" + resource
	return Check{
		Name: "inotify " + resource, Status: status, Found: strconv.Itoa(limit), Fix: fmt.Sprintf("sudo sysctl -w %s=%d", setting, raised),
		remedy: &remedy{fmt.Sprintf("raise %s from %d to %d", setting, limit, raised), []string{"set-sysctl", setting, strconv.Itoa(raised)}},
	}
}

func cgroups(m wire.Machine) Check {
	missing := slices.DeleteFunc([]string{"cpu", "cpuset", "memory", "pids"}, func(c string) bool { return slices.Contains(m.Controllers, c) })
	check := Check{Name: "cgroups", Status: OK, Found: fmt.Sprintf("version %d", m.CgroupVersion)}
	if len(missing) > 0 {
		check.Status = Broken
		check.Found = check.Found + ", without " + strings.Join(missing, ", ")
		check.Fix = "boot with cgroup_enable=" + missing[0] + ", or delegate the controllers to the engine (systemd's Delegate=yes)"
	}
	return check
}

// firewall refuses the backend that Docker 29 added. A node redirects its look-ups by rewriting the engine's iptables
// rules, so without those it cannot find the control plane.
func firewall(backend string) Check {
	check := Check{Name: "the engine's firewall", Status: OK, Found: backend}
	if strings.HasPrefix(backend, "nftables") { // it may go on: "+firewalld"
		check.Status = Broken
		check.Found = backend + ", under which kind's nodes can look up no name"
		check.Fix = `set "firewall-backend": "iptables" in the engine's daemon.json, and restart it`
	}
	return check
}

func grade[N int | uint64](have, least, comfortable N) Status {
	switch {
	case have < least:
		return Broken
	case have < comfortable:
		return Warning
	default:
		return OK
	}
}
