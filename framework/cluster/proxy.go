package cluster

import (
	"context"
	"fmt"
	"time"
)

// ProxyHealthPort is where a node's service proxy serves /healthz and /livez.
const ProxyHealthPort = 10256

// ProxyMetricsURL is where a node finds its kube-proxy's metrics.
const ProxyMetricsURL = "http://localhost:10249/metrics"

// ProxyPID returns the process id of the node's service proxy. A node sees only its own processes.
func (n Node) ProxyPID(ctx context.Context) (string, error) {
	pid, err := n.Run(ctx, "pgrep", "--exact", "--oldest", n.ProxyProcess)
	if err != nil {
		return "", fmt.Errorf("find %s on %s: %w", n.ProxyProcess, n, err)
	}
	return pid, nil
}

// Usage is what a process has used.
type Usage struct {
	// Processor includes the time of the programs that it ran, such as iptables-restore. MemoryBytes is only its own.
	Processor   time.Duration
	MemoryBytes int64
}

// ProxyUsage reads what the node's service proxy has used.
func (n Node) ProxyUsage(ctx context.Context) (usage Usage, err error) {
	pid, err := n.ProxyPID(ctx)
	if err != nil {
		return usage, err
	}
	const script = `read -ra stat < /proc/"$1"/stat
echo $(((stat[13] + stat[14] + stat[15] + stat[16]) * 1000000000 / $(getconf CLK_TCK))) $((stat[23] * $(getconf PAGESIZE)))`
	numbers, err := n.Shell(ctx, script, pid)
	if err != nil {
		return usage, err
	}
	_, err = fmt.Sscan(numbers, &usage.Processor, &usage.MemoryBytes)
	return usage, err
}

// ProxyMode asks the node's kube-proxy which mode it is in.
func (n Node) ProxyMode(ctx context.Context) (string, error) {
	return n.Run(ctx, "curl", "--silent", "--show-error", "--fail", "--noproxy", "*", "--max-time", "2", "http://localhost:10249/proxyMode")
}

// ProxyMetrics scrapes the node's kube-proxy, for its main family.
func (n Node) ProxyMetrics(ctx context.Context) (Metrics, error) {
	page, err := n.Run(ctx, "curl", "--silent", "--show-error", "--noproxy", "*", "--max-time", "2", ProxyMetricsURL)
	if err != nil {
		return nil, err
	}
	metrics, err := ParseMetrics(page)
	return metrics.Of(n.Family), err
}

// ExternalIPsOff reports whether kube-proxy has been told to ignore Services' externalIPs.
func (c *Cluster) ExternalIPsOff(ctx context.Context) (bool, error) {
	if !c.Profile.HasKubeProxy() {
		return false, nil
	}
	metrics, err := c.Nodes[0].ProxyMetrics(ctx)
	enabled, gated := metrics.Value("kubernetes_feature_enabled", Label{"name", "AllowServiceExternalIPs"})
	return gated && enabled == 0, err
}
