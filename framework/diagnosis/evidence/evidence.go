// Package evidence saves what someone will want to see of a cluster that misbehaved, before it is gone.
package evidence

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"time"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/internal/base/atomicfile"
)

const timeout = 20 * time.Second

// dump is a file of evidence, and the script that prints it.
type dump struct{ file, script string }

var (
	nodeDumps = []dump{
		{"iptables.txt", "iptables-save --counters; ip6tables-save --counters"},
		{"nftables.txt", "nft list ruleset"},
		{"conntrack.txt", "conntrack --dump --family ipv4; conntrack --dump --family ipv6"},
		{"ipvs.txt", "[ ! -e /proc/net/ip_vs ] || cat /proc/net/ip_vs /proc/net/ip_vs_conn"},
		{"cilium.txt", `for agent in $(crictl ps --quiet --name cilium-agent); do
			for table in "status --verbose" "bpf lb list" "endpoint list"; do crictl exec "$agent" cilium-dbg $table; done
		done`},
		{"network.txt", "ip address; ip route; ip -6 route; ip neighbour; sysctl --ignore net.ipv4.ip_forward net.bridge.bridge-nf-call-iptables"},
		{"processes.txt", "ps -eo pid,stat,lstart,time,args"},
		{"kubelet.log", "journalctl --unit kubelet --lines 500 --no-pager"},
		{"containerd.log", "journalctl --unit containerd --lines 500 --no-pager"},
		{"system-pods.log", "find /var/log/pods -name '*.log' -not -path '/var/log/pods/netdrill*' -exec tail --verbose --lines 200 {} +"},
	}
	apiDumps = []dump{
		{"overview.txt", "kubectl get nodes,pods,services,endpointslices --all-namespaces --output wide"},
		{"events.txt", "kubectl get events --all-namespaces --sort-by .lastTimestamp"},
		{"objects.yaml", `kubectl get nodes,pods,services,endpointslices --namespace "$1" --output yaml`},
	}
)

// Collect writes each node's rules, connections and logs, and a namespace's objects, into dir.
// What cannot be had, as from a dead node, is a file that says why.
func Collect(ctx context.Context, c *cluster.Cluster, namespace, dir string) error {
	ctx, cancel := cluster.WithTimeout(ctx, timeout)
	defer cancel()
	if !c.Offers.Dedicated || !c.Offers.NodeShell {
		return collectObjects(ctx, c, namespace, dir)
	}
	save := func(node cluster.Node, dumps []dump, folder string) error {
		for _, d := range dumps {
			output, err := node.Shell(ctx, d.script, namespace)
			if err != nil {
				output += fmt.Sprintf("\nnot collected in full: %v", err)
			}
			if err := atomicfile.Write(filepath.Join(dir, folder, d.file), []byte(output+"\n")); err != nil {
				return err
			}
		}
		return nil
	}

	failures := make([]error, len(c.Nodes)+1)
	var collecting sync.WaitGroup
	for i, node := range c.Nodes {
		collecting.Go(func() { failures[i] = save(node, nodeDumps, node.Name) })
	}
	controlPlane := c.Nodes[0]
	if running, _ := controlPlane.Machine().Running(ctx); !running && c.Nodes[1].ControlPlane {
		controlPlane = c.Nodes[1]
	}
	failures[len(c.Nodes)] = save(controlPlane, apiDumps, "api")
	collecting.Wait()
	return errors.Join(failures...)
}
