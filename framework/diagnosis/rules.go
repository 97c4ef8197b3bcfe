package diagnosis

import (
	"context"
	"net/netip"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/profile"
)

// ruleReader says how to list a node's rules in the family $1, how to follow them, and how to pick out one Service's.
type ruleReader struct {
	script    string
	follow    func(rules string, target model.Target) []netip.AddrPort
	ofService func(rules, service string) []string
	// sameForAll means that the rules have one set of backends for an address, whoever the client is.
	sameForAll bool
}

// ruleReaders are kube-proxy's, by its mode.
var ruleReaders = map[string]ruleReader{
	profile.IPTables: {script: `"$1"tables-nft-save -t nat; "$1"tables-legacy-save -t nat || true`, follow: inIPTables, ofService: serviceInIPTables},
	profile.NFTables: {script: `nft list table "$1" kube-proxy`, follow: inNFTables, ofService: serviceInNFTables},
	profile.IPVS:     {script: "cat /proc/net/ip_vs", follow: inIPVS, sameForAll: true},
}

// atServiceAddress reports whether a proxy's rules for a target are what picks its backend.
func atServiceAddress(target model.Target) bool {
	return target.Route == model.ByClusterIP || target.Route == model.ByNodePort || target.Route == model.ByExternalIP
}

// readerFor returns the one for the rules that pick a stream's backend, if those can be read.
func readerFor(p profile.Profile, stream history.Stream) (ruleReader, bool) {
	switch {
	case !atServiceAddress(stream.Target):
		return ruleReader{}, false
	case !p.HasKubeProxy() || !p.PassesProxy(stream.Client, stream.Target):
		return ruleReader{script: ciliumServices, follow: inCilium}, p.CNI.Name == profile.Cilium
	default:
		reader, known := ruleReaders[p.ProxyMode]
		return reader, known
	}
}

// programmed returns the backends that a node's rules lead to from a target, or nil if they cannot be read.
func (r ruleReader) programmed(ctx context.Context, node cluster.Node, target model.Target) []netip.AddrPort {
	rules, err := node.Shell(ctx, r.script, target.Family().Netfilter())
	if err != nil {
		return nil
	}
	return r.follow(rules, target)
}
