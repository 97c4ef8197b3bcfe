// Package debian installs Debian packages on the host and makes root file systems from them.
package debian

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/netdrill/netdrill/internal/base/command"
	"github.com/netdrill/netdrill/internal/base/progress"
)

// NoInstallVariable names the environment variable that forbids installing or starting anything on the host.
const NoInstallVariable = "NETDRILL_NO_INSTALL"

// Host is the machine that netdrill runs on.
type Host struct {
	Distribution string // the ID of os-release
	Codename     string
	Root         bool
	NoInstall    bool
}

// ThisHost describes this machine.
func ThisHost() Host {
	optOut := os.Getenv(NoInstallVariable)
	host := Host{Root: os.Geteuid() == 0, NoInstall: optOut != "" && optOut != "0"}
	release, _ := os.ReadFile("/etc/os-release") // absent on macOS, where nothing is installed
	for line := range strings.Lines(string(release)) {
		switch key, value, _ := strings.Cut(strings.TrimSpace(line), "="); key {
		case "ID":
			host.Distribution = strings.Trim(value, `"`)
		case "VERSION_CODENAME":
			host.Codename = strings.Trim(value, `"`)
		}
	}
	return host
}

// UsesApt reports whether the host is Debian or Ubuntu.
func (h Host) UsesApt() bool { return h.Distribution == "debian" || h.Distribution == "ubuntu" }

// MayInstall reports whether netdrill can, and is allowed to, install packages.
func (h Host) MayInstall() bool { return h.UsesApt() && h.Root && !h.NoInstall }

// Needs maps a program, or the absolute path of a file, to the package that provides it.
type Needs map[string]string

// Provide installs whichever needs are unmet, or says how to. It upgrades nothing that is there.
func (h Host) Provide(ctx context.Context, log *progress.Log, needs Needs) error {
	var packages []string
	for _, need := range slices.Sorted(maps.Keys(needs)) {
		if _, err := os.Stat(need); !command.Exists(need) && (err != nil || !strings.HasPrefix(need, "/")) {
			packages = append(packages, needs[need])
		}
	}
	if len(packages) == 0 {
		return nil
	}
	list := strings.Join(packages, " ")
	if !h.MayInstall() {
		return fmt.Errorf("packages are missing; on Debian or Ubuntu run: sudo apt-get install %s", list)
	}
	return log.Step(fmt.Sprintf("install %s (%s=1 forbids this)", list, NoInstallVariable), func() error {
		if err := aptGet("update").Run(ctx); err != nil {
			return err
		}
		return aptGet(append([]string{"install", "--yes", "--no-install-recommends", "--no-upgrade"}, packages...)...).Run(ctx)
	})
}

func aptGet(args ...string) command.Command {
	return command.Command{
		Args: append([]string{"apt-get", "--quiet", "-o", "DPkg::Lock::Timeout=120"}, args...),
		// needrestart would otherwise restart services that are not ours.
		Env: []string{"DEBIAN_FRONTEND=noninteractive", "NEEDRESTART_SUSPEND=1"},
	}
}
