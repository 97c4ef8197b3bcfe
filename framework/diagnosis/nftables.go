package diagnosis

import (
	"fmt"
	"net/netip"
	"regexp"

	"github.com/netdrill/netdrill/framework/model"
)

var (
	nftChain = regexp.MustCompile(`(?ms)^\tchain (\S+) \{(.*?)^\t\}`)
	nftJump  = regexp.MustCompile(`(?:goto|jump) ([^\s,]+)`)
	nftDNAT  = regexp.MustCompile(`dnat .*`)
	// A lone backend is written "address:port", and one of several "address . port".
	nftBackend = regexp.MustCompile(`(\d+(?:\.\d+){3}|[\da-f]+(?::[\da-f]*){2,})(?:\]?:| \. )(\d+)(?:[\s,}]|$)`)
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
				if backend, err := addrPort(parts[1], parts[2]); err == nil {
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
