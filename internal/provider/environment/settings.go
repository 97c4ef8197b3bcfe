package environment

import (
	"context"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/profile"
)

// The settings that a profile declares, and a cluster shows.
const (
	proxyMode         = "proxyMode"
	minSyncPeriod     = "minSyncPeriod"
	syncPeriod        = "syncPeriod"
	nodeMonitorGrace  = "nodeMonitorGrace"
	nodeMonitorPeriod = "nodeMonitorPeriod"
	ipFamily          = "ipFamily"
)

// Declared returns what a profile says of each setting that Read reads.
func Declared(p profile.Profile) map[string]string {
	return map[string]string{
		proxyMode:         p.ProxyMode,
		minSyncPeriod:     p.Timings.MinSyncPeriod.String(),
		syncPeriod:        p.Timings.SyncPeriod.String(),
		nodeMonitorGrace:  p.Timings.NodeMonitorGrace.String(),
		nodeMonitorPeriod: p.Timings.NodeMonitorPeriod.String(),
		ipFamily:          p.IPFamily,
	}
}

// settings reads how the proxy and the controller manager are set, and which IP families pods get.
func settings(ctx context.Context, c *cluster.Cluster) map[string]string {
	found := readings{}
	found.addControllerManagers(ctx, c)
	found.addIPFamily(ctx, c)
	if c.Offers.NodeShell { // a running proxy can be asked only from its own node
		found.addRunningProxies(ctx, c)
	} else {
		found.addProxyConfigMap(ctx, c)
	}
	return found.facts()
}

func (r readings) addControllerManagers(ctx context.Context, c *cluster.Cluster) {
	flags := map[string]string{"--node-monitor-grace-period": nodeMonitorGrace, "--node-monitor-period": nodeMonitorPeriod}
	managers, _ := c.ReadyPods(ctx, metav1.NamespaceSystem, "component=kube-controller-manager") // an error leaves these unread
	for _, pod := range managers {
		program := pod.Spec.Containers[0]
		for _, argument := range slices.Concat(program.Command, program.Args) {
			flag, value, _ := strings.Cut(argument, "=")
			period, err := time.ParseDuration(value)
			if name := flags[flag]; name != "" && err == nil {
				r.add(name, period.String())
			}
		}
	}
}

func (r readings) addIPFamily(ctx context.Context, c *cluster.Cluster) {
	clients, _ := c.ReadyPods(ctx, c.ClientNamespace, "") // an error leaves it unread
	for _, pod := range clients {
		switch addresses := cluster.PodAddresses(&pod); {
		case pod.Spec.HostNetwork:
		case len(addresses) > 1:
			r.add(ipFamily, profile.Dual)
		case len(addresses) == 1 && addresses[0].Is4():
			r.add(ipFamily, profile.IPv4)
		case len(addresses) == 1:
			r.add(ipFamily, profile.IPv6)
		}
	}
}
