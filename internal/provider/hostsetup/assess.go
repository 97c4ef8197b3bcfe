package hostsetup

import (
	"fmt"
	"slices"
	"strings"

	"github.com/netdrill/netdrill/fixtures/agent/wire"
)

const gib = 1 << 30

// assess judges what was found. The lower bounds are what three nodes need; the higher ones leave room to spare.
func assess(m wire.Machine) []Check {
	checks := []Check{cgroups(m)}
	for _, module := range []string{wire.NFTables, wire.Conntrack, wire.BridgeNetfilter, wire.VXLAN} {
		checks = append(checks, kernelModule(m, module))
	}
	return append(checks,
		Check{
			"inotify instances", grade(uint64(m.InotifyInstances), 64, 512), fmt.Sprint(m.InotifyInstances),
			"sudo sysctl -w fs.inotify.max_user_instances=512",
		},
		Check{
			"inotify watches", grade(uint64(m.InotifyWatches), 8192, 65536), fmt.Sprint(m.InotifyWatches),
			"sudo sysctl -w fs.inotify.max_user_watches=524288",
		},
		Check{
			"memory", grade(m.MemoryBytes, 2*gib, 4*gib), fmt.Sprintf("%.1f GiB", float64(m.MemoryBytes)/gib),
			"give the engine 4 GiB or more",
		},
		Check{
			"disk", grade(m.FreeDiskBytes, 4*gib, 15*gib), fmt.Sprintf("%.1f GiB free for the engine", float64(m.FreeDiskBytes)/gib),
			"make room: a cluster takes 4 GiB, and building its images 10 GiB more",
		},
	)
}

func kernelModule(m wire.Machine, module string) Check {
	check := Check{Name: "kernel: " + module, Status: OK, Found: "present", Fix: "sudo modprobe " + module}
	if why, missing := m.Missing[module]; missing {
		check.Status = Broken
		check.Found = "missing (" + why + ")"
	}
	return check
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

func grade(have, least, comfortable uint64) Status {
	switch {
	case have < least:
		return Broken
	case have < comfortable:
		return Warning
	default:
		return OK
	}
}
