package fault

import (
	"context"
	"fmt"
	"strconv"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/profile"
)

func init() {
	declare(Declaration{
		Name:     "cut-proxy-from-api",
		Needs:    profile.ProxyProcess,
		Reach:    ItsProxy,
		Recovery: reconnectDeadline,
		OnNode:   CutProxyFromAPI,
	})
	declare(Declaration{
		Name:     "silence-kubelet",
		Needs:    profile.NodeShell,
		Reach:    ItsPods,
		Recovery: reconnectDeadline,
		OnNode:   SilenceKubelet,
	})
}

// CutProxyFromAPI silences the connections that a node's service proxy has to the API server, and lets the node make
// no new ones. Everything else on the node goes on using those that it has.
func CutProxyFromAPI(node string) Fault {
	dropNewConnections := fmt.Sprintf("tcp dport %d tcp flags & (syn | ack) == syn counter drop;", cluster.APIServerPort)
	proxy := func(n cluster.Node) string { return n.ProxyProcess }
	return &filter{
		what:   "cutting the proxy on " + node + " from the API server",
		node:   node,
		breaks: history.ProxyRules,
		chains: silence(proxy, dropNewConnections),
	}
}

// SilenceKubelet silences the connections that a node's kubelet has to the API server, as when the API server's
// balancer fails over. New connections work.
func SilenceKubelet(node string) Fault {
	kubelet := func(cluster.Node) string { return "kubelet" }
	return &filter{
		what:   "silencing the connections of kubelet on " + node,
		node:   node,
		breaks: history.WholeNode,
		chains: silence(kubelet, ""),
	}
}

// silence drops the packets of the connections that a process has to the API server. extraOutputRules join the chain
// for packets that leave the node.
func silence(process func(cluster.Node) string, extraOutputRules string) chains {
	return func(ctx context.Context, _ *cluster.Cluster, node cluster.Node) (string, error) {
		program := process(node)
		ports, err := node.Shell(ctx, `ss --no-header --tcp --numeric --processes state established dport = ":$2" |
			awk -v program="\"$1\"" 'index($0, program) { sub(/.*:/, "", $3); print $3 }' | paste -s -d ,`,
			program, strconv.Itoa(cluster.APIServerPort))
		if err != nil {
			return "", err
		}
		if ports == "" {
			return "", fmt.Errorf("%s on %s has no connection to the API server", program, node)
		}
		return fmt.Sprintf(`chain leaving { type filter hook output priority -500; tcp dport %[1]d tcp sport { %[2]s } counter drop; %[3]s }
			chain arriving { type filter hook input priority -500; tcp sport %[1]d tcp dport { %[2]s } counter drop; }`,
			cluster.APIServerPort, ports, extraOutputRules), nil
	}
}
