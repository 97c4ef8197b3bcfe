// Package detector tries out what an operator might monitor to catch a wedged service proxy.
package detector

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
)

// Reading is what a node's proxy showed at one time.
type Reading struct {
	At  time.Time
	PID string
	// Healthy and Live mean that /healthz and /livez said 200, and Scraped that the metrics came, within a second.
	Healthy, Live, Scraped bool
	LastSync, LastQueued   time.Time
}

// readingScript answers each line of input with four fields, each of which ends in a NUL. It sends its requests all at
// once, as a frozen proxy keeps each waiting.
const readingScript = `ask() { curl --silent --fail --noproxy '*' --max-time 0.9 "http://localhost:$1"; }
	while read -r; do
		pid=$(pgrep --exact --oldest "$2")
		exec 3< <(ask "$1/healthz" > /dev/null && echo ok) 4< <(ask "$1/livez" > /dev/null && echo ok) 5< <(ask 10249/metrics | grep _last_)
		read -r -u 3 healthy
		read -r -u 4 live
		read -r -u 5 -d '' metrics
		printf '%s\0' "$pid" "$healthy" "$live" "$metrics"
	done`

// Reader reads a node's proxy from a shell that stays open, as entering the node costs as much as a reading does.
type Reader struct {
	node     string
	family   model.Family
	requests io.WriteCloser
	fields   *bufio.Reader
	shell    sync.WaitGroup
}

// NewReader opens a shell on a node. It works until ctx ends, and must be closed.
func NewReader(ctx context.Context, node cluster.Node) *Reader {
	input, requests := io.Pipe()
	replies, output := io.Pipe()
	r := &Reader{node: node.Name, family: node.Family, requests: requests, fields: bufio.NewReader(replies)}
	context.AfterFunc(ctx, func() { _ = replies.Close() }) // or an unread reply would keep the shell waiting
	r.shell.Go(func() {
		port := strconv.Itoa(cluster.ProxyHealthPort)
		err := node.Machine().Stream(ctx, input, output, "bash", "-c", readingScript, "netdrill", port, node.ProxyProcess)
		input.CloseWithError(err)
		output.CloseWithError(err)
	})
	return r
}

// Read takes one reading.
func (r *Reader) Read() (Reading, error) {
	var pid, healthy, live, page string
	if err := r.ask(&pid, &healthy, &live, &page); err != nil {
		return Reading{}, fmt.Errorf("the shell on %s has ended: %w", r.node, err)
	}
	reading := Reading{At: history.Now(), PID: pid, Healthy: healthy != "", Live: live != ""}
	// A page that was cut short does not parse, and counts as not scraped.
	if metrics, err := cluster.ParseMetrics(page); err == nil {
		metrics = metrics.Of(r.family)
		_, reading.Scraped = metrics.Value(cluster.LastSync)
		reading.LastSync = metrics.Time(cluster.LastSync)
		reading.LastQueued = metrics.Time(cluster.LastQueued)
	}
	return reading, nil
}

func (r *Reader) ask(fields ...*string) error {
	if _, err := io.WriteString(r.requests, "\n"); err != nil {
		return err
	}
	for _, field := range fields {
		text, err := r.fields.ReadString(0)
		if err != nil {
			return err
		}
		*field = strings.TrimSuffix(text, "\x00")
	}
	return nil
}

// Close ends its shell.
func (r *Reader) Close() {
	_ = r.requests.Close() // a pipe's Close cannot fail
	r.shell.Wait()
}
