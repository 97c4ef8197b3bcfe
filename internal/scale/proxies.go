package scale

import (
	"context"
	"time"

	"github.com/netdrill/netdrill/framework/cluster"
)

const programmingMetric = "kubeproxy_network_programming_duration_seconds"

// reading is what one node's proxy had used by some time, and what it said of itself.
type reading struct {
	at    time.Time
	usage cluster.Usage
	// programming sums the latencies that kube-proxy has measured, in seconds, and programmed counts them.
	programming float64
	programmed  uint64
}

// readProxies leaves out the nodes that it cannot read, which on an existing cluster is all of them.
func readProxies(ctx context.Context, c *cluster.Cluster) map[string]reading {
	readings := map[string]reading{}
	for _, node := range c.Nodes {
		usage, err := node.ProxyUsage(ctx)
		if err != nil {
			continue
		}
		r := reading{at: time.Now(), usage: usage}
		if c.Profile.HasKubeProxy() {
			metrics, _ := node.ProxyMetrics(ctx) // without them, its own latency is not shown
			r.programming, r.programmed = metrics.Total(programmingMetric)
		}
		readings[node.Name] = r
	}
	return readings
}

// ownLatency returns the mean that the proxies measured between two readings, or zero if they measured none.
func ownLatency(before, after map[string]reading) time.Duration {
	var seconds float64
	var count uint64
	for node, is := range after {
		if was, read := before[node]; read && is.programmed > was.programmed {
			seconds += is.programming - was.programming
			count += is.programmed - was.programmed
		}
	}
	return time.Duration(seconds / float64(max(count, 1)) * float64(time.Second))
}
