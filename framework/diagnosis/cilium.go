package diagnosis

import (
	"net/netip"
	"slices"
	"strings"

	"github.com/netdrill/netdrill/framework/model"
)

const (
	inCiliumAgent  = `crictl exec "$(crictl ps --quiet --name cilium-agent)" cilium-dbg`
	ciliumServices = inCiliumAgent + " bpf lb list"
)

// inCilium returns the backends that Cilium's table of Services has for a target, in any of its scopes. It returns nil
// for what is no such table.
func inCilium(table string, target model.Target) []netip.AddrPort {
	if !strings.HasPrefix(table, "SERVICE ADDRESS") {
		return nil
	}
	backends := []netip.AddrPort{}
	for line := range strings.Lines(table) {
		// As in "10.96.0.10:53/UDP (1)  10.244.0.5:53/UDP (3) (1)". Slot 0 holds the Service's own settings.
		columns := strings.Fields(line)
		if len(columns) < 3 || columns[1] == "(0)" {
			continue
		}
		front, protocol, _ := strings.Cut(columns[0], "/")
		back, _, _ := strings.Cut(columns[2], "/")
		frontend, _ := netip.ParseAddrPort(front) // the heading is none
		backend, err := netip.ParseAddrPort(back)
		everyAddress := target.Route == model.ByNodePort && frontend.Addr().IsUnspecified() && frontend.Addr().Is4() == target.Address.Is4()
		matches := frontend.Port() == target.Port && (everyAddress || frontend.Addr() == target.Address)
		if err == nil && matches && strings.HasPrefix(protocol, string(target.Protocol.Transport())) && !slices.Contains(backends, backend) {
			backends = append(backends, backend)
		}
	}
	return backends
}
