// Package detector tries out what an operator might monitor to catch a wedged service proxy.
package detector

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/internal/provider/docker"
)

// Reading is one look at a node's proxy.
type Reading struct {
	At  time.Time
	PID string
	// Healthy and Live mean that /healthz and /livez said 200, and Scraped that the metrics came, within a second.
	Healthy, Live, Scraped bool
	LastSync, LastQueued   time.Time
}

// Each line of input asks for a look, whose report ends in a NUL. It asks all at once, as a frozen proxy keeps each waiting.
const looks = `ask() { curl --silent --fail --noproxy '*' --max-time 0.9 "http://127.0.0.1:$1"; }
	while read -r; do
		echo pid "$(pgrep --exact --oldest "$2")"
		ask "$1/healthz" > /dev/null && echo healthz 1 &
		ask "$1/livez" > /dev/null && echo livez 1 &
		ask 10249/metrics | grep _last_ &
		wait
		printf '\0'
	done`

// Lookout looks at a node's proxy from a shell that stays open, as entering the node costs as much as a look does.
type Lookout struct {
	node    string
	shell   *exec.Cmd
	orders  io.WriteCloser
	reports *bufio.Reader
}

// Post returns a lookout on a node. It works until ctx ends, and must be closed.
func Post(ctx context.Context, node cluster.Node) (*Lookout, error) {
	bash, err := docker.ExecOnHost(node.Name, node.Container, "bash", "-c", looks, "netdrill", strconv.Itoa(cluster.ProxyHealthPort), node.ProxyProcess)
	if err != nil {
		return nil, err
	}
	shell := bash.Prepare(ctx)
	orders, err := shell.StdinPipe()
	if err != nil {
		return nil, err
	}
	reports, err := shell.StdoutPipe()
	if err != nil {
		return nil, err
	}
	shell.Cancel = orders.Close
	return &Lookout{node.Name, shell, orders, bufio.NewReader(reports)}, shell.Start()
}

// Read takes one look.
func (l *Lookout) Read() (Reading, error) {
	var report string
	_, err := io.WriteString(l.orders, "\n")
	if err == nil {
		report, err = l.reports.ReadString(0)
	}
	if err != nil {
		return Reading{}, fmt.Errorf("the shell on %s has ended: %w", l.node, err)
	}
	page := cluster.Metrics(report)
	first, _, _ := strings.Cut(report, "\n")
	r := Reading{At: history.Now(), PID: strings.TrimSpace(strings.TrimPrefix(first, "pid"))}
	_, r.Healthy = page.Value("healthz")
	_, r.Live = page.Value("livez")
	synced, scraped := page.Value(cluster.LastSync)
	queued, _ := page.Value(cluster.LastQueued)
	r.Scraped, r.LastSync, r.LastQueued = scraped, unixTime(synced), unixTime(queued)
	return r, nil
}

// Close ends its shell.
func (l *Lookout) Close() {
	_ = l.orders.Close() // ctx may have done so
	_ = l.shell.Wait()   // Read reports a shell that ends too soon
}

func unixTime(seconds float64) time.Time { return time.Unix(0, int64(seconds*float64(time.Second))) }
