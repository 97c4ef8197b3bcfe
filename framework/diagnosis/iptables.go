package diagnosis

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/netdrill/netdrill/framework/model"
)

// inIPTables returns the backends that kube-proxy's iptables rules lead to from a target's address or node port.
// It follows the jumps, since a chain that nothing jumps to does nothing. It returns nil for a table without
// kube-proxy's first chain, as the proxy may then be in another mode than the profile says.
func inIPTables(natTable string, target model.Target) []netip.AddrPort {
	if !strings.Contains(natTable, "KUBE-SERVICES") {
		return nil
	}
	chains := map[string][]string{}
	for line := range strings.Lines(natTable) {
		if words := strings.Fields(line); len(words) > 2 && words[0] == "-A" {
			chains[words[1]] = append(chains[words[1]], strings.Join(words[2:], " ")+" ")
		}
	}
	entry, matches := "KUBE-SERVICES", []string{fmt.Sprintf("-d %s/%d ", target.Address, target.Address.BitLen())}
	if target.Route == model.ByNodePort {
		entry = "KUBE-NODEPORTS"
		matches = nil
	}
	matches = append(matches, "-p "+transport(target.Protocol)+" ", fmt.Sprintf("--dport %d ", target.Port))
	pending := slices.DeleteFunc(chains[entry], func(rule string) bool {
		return slices.ContainsFunc(matches, func(match string) bool { return !strings.Contains(rule, match) })
	})

	backends := []netip.AddrPort{}
	for ; len(pending) > 0; pending = pending[1:] {
		if backend, err := netip.ParseAddrPort(after(pending[0], "--to-destination ")); err == nil {
			backends = append(backends, backend)
		}
		next := after(pending[0], "-j ")
		pending = append(pending, chains[next]...)
		delete(chains, next)
	}
	return backends
}

// after returns the word that follows an option in a rule.
func after(rule, option string) string {
	_, rest, _ := strings.Cut(rule, option)
	word, _, _ := strings.Cut(rest, " ")
	return word
}
