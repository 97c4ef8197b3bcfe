package diagnosis

import (
	"context"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/profile"
)

// proxyState is what a node's service proxy showed. The zero value is for one that could not be looked at.
type proxyState struct {
	// state is as ps gives it, or "none".
	state string
	age   time.Duration
	// health is the status of /healthz, or zero if it did not answer.
	health   int
	lastSync time.Time
	// waiting is how long the latest change has gone without a sync, and lag how long before the latest sync it came.
	waiting, lag time.Duration
	// helper is the oldest program that it is running, such as iptables-restore.
	helper    string
	helperAge time.Duration
	// lastError is from the last minute of its log, but not from its start, when a healthy kube-proxy complains of its settings.
	lastError string
	// pod is set for a proxy that was read through the API. unasked then means that nothing could ask it for /healthz.
	pod     *corev1.Pod
	unasked bool
}

// proxyScript prints its parts with a NUL after each.
const proxyScript = `set +e
	read -r pid state age < <(ps -o pid=,stat=,etimes= --pid "$(pgrep --exact --oldest "$1")" 2> /dev/null)
	printf '%s %d\0' "${state:-none}" "${age:-0}"
	ps -o etimes=,comm= --sort -etimes --ppid "$pid" 2> /dev/null; printf '\0'
	curl --silent --noproxy '*' --max-time 1 --output /dev/null --write-out '%{http_code}\n' "http://localhost:$2/healthz"; printf '\0'
	crictl logs --since "$((age > 65 ? 60 : age > 5 ? age - 5 : 1))s" "$(crictl ps --all --latest --quiet --name "$1")" 2>&1 |
		grep --extended-regexp '^E[0-9]{4} |level=error' | tail -1`

func readProxy(ctx context.Context, node cluster.Node) proxyState {
	output, _ := node.Shell(ctx, proxyScript, node.ProxyProcess, strconv.Itoa(cluster.ProxyHealthPort)) // what is missing is blamed for nothing
	parts := strings.Split(output, "\x00")
	if node.ProxyProcess == "" || len(parts) != 4 {
		return proxyState{}
	}
	p := proxyState{lastError: strings.TrimSpace(parts[3])}
	var age, helperAge int
	_, _ = fmt.Sscan(parts[0], &p.state, &age)
	_, _ = fmt.Sscan(parts[1], &helperAge, &p.helper)
	_, _ = fmt.Sscan(parts[2], &p.health)
	p.age = time.Duration(age) * time.Second
	p.helperAge = time.Duration(helperAge) * time.Second
	if p.health == 0 {
		return p // and its metrics would keep us waiting too
	}
	metrics, _ := node.ProxyMetrics(ctx) // only kube-proxy has these
	p.takeSyncs(metrics, time.Now())
	return p
}

// takeSyncs reads kube-proxy's metrics, which it gave at a time on its own clock.
func (p *proxyState) takeSyncs(metrics cluster.Metrics, now time.Time) {
	p.lastSync = metrics.Time(cluster.LastSync)
	switch queued := metrics.Time(cluster.LastQueued); {
	case queued.IsZero():
	case queued.After(p.lastSync):
		p.waiting = now.Sub(queued)
	default:
		p.lag = p.lastSync.Sub(queued)
	}
}

// syncTimes say when a healthy proxy syncs.
type syncTimes struct {
	// programming is how long it may take to follow a change.
	programming time.Duration
	// idle is the least time after which it syncs with no change, and drift how far such syncs may put it behind its peers.
	idle, drift time.Duration
}

func syncTimesOf(p profile.Profile) syncTimes {
	times := syncTimes{programming: p.Deadlines().Programming.Limit, idle: 25 * time.Second}
	if p.ProxyMode == profile.IPVS { // the one mode that syncs every syncPeriod, on each node at its own moment
		times.idle = p.Timings.SyncPeriod
		times.drift = p.Timings.SyncPeriod
	}
	return times
}

// troubles says what is wrong with a node's proxy, beside the others'.
func troubles(proxies map[string]proxyState, node string, times syncTimes) (found []string) {
	const (
		young  = 30 * time.Second
		slower = 3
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
			peers.lag = max(peers.lag, other.lag)
			peers.helperAge = max(peers.helperAge, other.helperAge)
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
	slow := func(own, others time.Duration) bool { return own > times.programming/2 && own > slower*others }
	behind := peers.lastSync.Sub(p.lastSync)
	note(p.age < young && peers.age > p.age+young, "started only %s ago", p.age)
	note(p.health == 0 && !p.unasked && peers.health != 0, "does not answer at /healthz")
	note(p.health != 0 && p.health != http.StatusOK, "says %d at /healthz", p.health)
	note(!p.lastSync.IsZero() && behind > times.programming+times.drift, "last synced %s before its peers", behind.Round(time.Second))
	note(p.waiting > times.programming, "has not synced a change of %s ago", p.waiting.Round(time.Second))
	note(slow(p.lag, peers.lag) && p.lag < times.idle, "took %s to sync the latest change", p.lag.Round(time.Second))
	note(slow(p.helperAge, peers.helperAge), "has been waiting %s for %s", p.helperAge, p.helper)
	note(p.lastError != "", "has logged `%.200s`", p.lastError)
	return found
}
