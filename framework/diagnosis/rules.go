package diagnosis

import (
	"context"
	"net/netip"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/profile"
)

// ruleReaders say, for each proxy mode, how to list a node's rules in the family $1, and how to follow them.
var ruleReaders = map[string]struct {
	script string
	follow func(rules string, target model.Target) []netip.AddrPort
}{
	profile.IPTables: {`"$1"tables-nft-save -t nat; "$1"tables-legacy-save -t nat || true`, inIPTables},
	profile.NFTables: {`nft list table "$1" kube-proxy`, inNFTables},
	profile.IPVS:     {"cat /proc/net/ip_vs", inIPVS},
}

// passesRules reports whether kube-proxy's rules for a stream's target are what picks its backend.
func passesRules(p profile.Profile, stream history.Stream) bool {
	switch stream.Target.Route {
	case model.ByClusterIP:
		return !p.PodsBypassKubeProxy || stream.Client.Vantage != model.InPod
	case model.ByNodePort, model.ByExternalIP:
		return true
	default:
		return false
	}
}

// programmed returns the backends that a node's rules lead to from a target, or nil if they cannot be read.
func programmed(ctx context.Context, node cluster.Node, proxyMode string, target model.Target) []netip.AddrPort {
	reader, known := ruleReaders[proxyMode]
	if !known {
		return nil
	}
	rules, err := node.Shell(ctx, reader.script, target.Family().Netfilter())
	if err != nil {
		return nil
	}
	return reader.follow(rules, target)
}
