package docker

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"strings"
)

// Engine is what the engine says of itself.
type Engine struct {
	Cores       int
	MemoryBytes int64
	// Firewall is what it writes its packet filters with.
	Firewall string
	// OwnKernel means that it runs in a virtual machine, whose clock and processors are not this machine's.
	OwnKernel bool
}

// Describe asks the engine about itself.
func Describe(ctx context.Context) (Engine, error) {
	text, err := Docker("info", "--format", "{{json .}}").Output(ctx) // a template fails on a field that an older engine lacks
	if err != nil {
		return Engine{}, err
	}
	ours, _ := os.ReadFile("/proc/sys/kernel/osrelease") // there is none on macOS, where every engine has a kernel of its own
	return parseEngine([]byte(text), strings.TrimSpace(string(ours)))
}

func parseEngine(text []byte, ourKernel string) (Engine, error) {
	var info struct {
		NCPU            int
		MemTotal        int64
		KernelVersion   string
		FirewallBackend struct{ Driver string }
	}
	if err := json.Unmarshal(text, &info); err != nil {
		return Engine{}, err
	}
	return Engine{
		Cores:       info.NCPU,
		MemoryBytes: info.MemTotal,
		Firewall:    cmp.Or(info.FirewallBackend.Driver, "iptables"), // an engine that does not say has no other
		OwnKernel:   info.KernelVersion != ourKernel,
	}, nil
}
