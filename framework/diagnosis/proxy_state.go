package diagnosis

import (
	"context"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/netdrill/netdrill/framework/cluster"
)

// proxyState is what a node's service proxy showed. The zero value is for one that could not be looked at.
type proxyState struct {
	// state is as ps gives it, or "none".
	state string
	age   time.Duration
	// health is the status of /healthz, or zero if it did not answer.
	health   int
	lastSync time.Time
	// waiting is how long the latest change has gone without a sync, and slowestSync a time that some sync has exceeded.
	waiting, slowestSync time.Duration
	// lastError is from the last minute of its log.
	lastError string
}

// proxyScript prints its parts with a NUL after each.
const proxyScript = `set +e
	ps -o stat=,etimes= --pid "$(pgrep --exact --oldest "$1")" 2> /dev/null || echo none 0; printf '\0'
	curl --silent --noproxy '*' --max-time 1 --output /dev/null --write-out '%{http_code}\n' "http://localhost:$2/healthz"; printf '\0'
	crictl logs --since 1m "$(crictl ps --all --latest --quiet --name "$1")" 2>&1 | grep --extended-regexp '^E[0-9]{4} |level=error' | tail -1`

const syncDuration = "kubeproxy_sync_proxy_rules_duration_seconds"

func readProxy(ctx context.Context, node cluster.Node) proxyState {
	output, _ := node.Shell(ctx, proxyScript, node.ProxyProcess, strconv.Itoa(cluster.ProxyHealthPort)) // what is missing is blamed for nothing
	parts := strings.Split(output, "\x00")
	if node.ProxyProcess == "" || len(parts) != 3 {
		return proxyState{}
	}
	p := proxyState{lastError: strings.TrimSpace(parts[2])}
	var seconds int
	_, _ = fmt.Sscan(parts[0], &p.state, &seconds)
	_, _ = fmt.Sscan(parts[1], &p.health)
	p.age = time.Duration(seconds) * time.Second
	if p.health == 0 {
		return p // and its metrics would keep us waiting too
	}
	metrics, _ := node.ProxyMetrics(ctx) // only kube-proxy has these
	unixTime := func(seconds float64) time.Time { return time.UnixMilli(int64(seconds * 1000)) }
	if synced, found := metrics.Value(cluster.LastSync); found {
		p.lastSync = unixTime(synced)
		if queued, _ := metrics.Value(cluster.LastQueued); queued > synced {
			p.waiting = time.Since(unixTime(queued))
		}
	}
	for _, family := range metrics[syncDuration].GetMetric() {
		syncs := family.GetHistogram()
		for _, bucket := range syncs.GetBucket() {
			if bucket.GetCumulativeCount() < syncs.GetSampleCount() {
				p.slowestSync = max(p.slowestSync, time.Duration(bucket.GetUpperBound()*float64(time.Second)))
			}
		}
	}
	return p
}

// troubles says what is wrong with a node's proxy, beside the others'. programming is how long one may take to follow a change.
func troubles(proxies map[string]proxyState, node string, programming time.Duration) (found []string) {
	const (
		young  = 30 * time.Second
		slower = 4
	)
	p := proxies[node]
	switch {
	case p.state == "":
		return nil
	case p.state == "none":
		return []string{"is not running"}
	case strings.ContainsAny(p.state, "Tt"):
		return []string{"is stopped"}
	}
	var peers proxyState
	for name, other := range proxies {
		if name != node {
			peers.age = max(peers.age, other.age)
			peers.health = max(peers.health, other.health)
			peers.slowestSync = max(peers.slowestSync, other.slowestSync)
			if other.lastSync.After(peers.lastSync) {
				peers.lastSync = other.lastSync
			}
		}
	}
	note := func(is bool, format string, args ...any) {
		if is {
			found = append(found, fmt.Sprintf(format, args...))
		}
	}
	behind := peers.lastSync.Sub(p.lastSync)
	note(p.age < young && peers.age > p.age+young, "started only %s ago", p.age)
	note(p.health == 0 && peers.health != 0, "does not answer at /healthz")
	note(p.health != 0 && p.health != http.StatusOK, "says %d at /healthz", p.health)
	note(!p.lastSync.IsZero() && behind > programming, "last synced %s before its peers", behind.Round(time.Second))
	note(p.waiting > programming, "has not synced a change of %s ago", p.waiting.Round(time.Second))
	note(p.slowestSync > programming/2 && p.slowestSync > slower*peers.slowestSync, "has taken more than %s over a sync", p.slowestSync.Round(time.Second))
	note(p.lastError != "", "has logged `%.200s`", p.lastError)
	return found
}
