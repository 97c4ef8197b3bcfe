package diagnosis

import (
	"context"
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/model"
)

// ruleReaders say, for each proxy mode, how to list a node's rules and how to follow them.
var ruleReaders = map[string]struct {
	script string
	follow func(rules string, target model.Target) []netip.AddrPort
}{
	"iptables": {"iptables-nft-save -t nat; iptables-legacy-save -t nat || true", inIPTables},
	"nftables": {"nft list table ip kube-proxy", inNFTables},
}

// programmed returns the backends that a node's rules lead to from a target, or nil if they cannot be read.
func programmed(ctx context.Context, node cluster.Node, proxyMode string, target model.Target) []netip.AddrPort {
	reader, known := ruleReaders[proxyMode]
	if !known || target.Route == model.ByPodIP {
		return nil
	}
	rules, err := node.Shell(ctx, reader.script)
	if err != nil {
		return nil
	}
	return reader.follow(rules, target)
}

// inIPTables returns the backends that kube-proxy's iptables rules lead to from a target's address or node port.
// It follows the jumps, since a chain that nothing jumps to does nothing.
func inIPTables(natTable string, target model.Target) []netip.AddrPort {
	chains := map[string][]string{}
	for line := range strings.Lines(natTable) {
		if words := strings.Fields(line); len(words) > 2 && words[0] == "-A" {
			chains[words[1]] = append(chains[words[1]], strings.Join(words[2:], " ")+" ")
		}
	}
	entry, matches := "KUBE-SERVICES", []string{"-d " + target.Address.String() + "/32 "}
	if target.Route == model.ByNodePort {
		entry, matches = "KUBE-NODEPORTS", nil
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

var (
	nftChain = regexp.MustCompile(`(?ms)^\tchain (\S+) \{(.*?)^\t\}`)
	nftJump  = regexp.MustCompile(`(?:goto|jump) ([^\s,]+)`)
	nftDNAT  = regexp.MustCompile(`dnat .*`)
	// A lone backend is written "address:port", and one of several "address . port".
	nftBackend = regexp.MustCompile(`(\d+(?:\.\d+){3})(?::| \. )(\d+)`)
)

// inNFTables is inIPTables for kube-proxy's table in nftables. It returns nil if a rule's backends are not written in it.
func inNFTables(table string, target model.Target) []netip.AddrPort {
	chains := map[string]string{}
	for _, chain := range nftChain.FindAllStringSubmatch(table, -1) {
		chains[chain[1]] = chain[2]
	}
	key := fmt.Sprintf("%s . %d", transport(target.Protocol), target.Port)
	if target.Route != model.ByNodePort {
		key = target.Address.String() + " . " + key
	}
	element := regexp.MustCompile(`[{,]\s+` + regexp.QuoteMeta(key) + ` : goto [^\s,]+`)

	backends := []netip.AddrPort{}
	for pending := element.FindAllString(table, -1); len(pending) > 0; pending = pending[1:] {
		for _, rule := range nftDNAT.FindAllString(pending[0], -1) {
			found := nftBackend.FindAllStringSubmatch(rule, -1)
			if len(found) == 0 {
				return nil
			}
			for _, parts := range found {
				if backend, err := netip.ParseAddrPort(parts[1] + ":" + parts[2]); err == nil {
					backends = append(backends, backend)
				}
			}
		}
		for _, jump := range nftJump.FindAllStringSubmatch(pending[0], -1) {
			pending = append(pending, chains[jump[1]])
			delete(chains, jump[1])
		}
	}
	return backends
}
