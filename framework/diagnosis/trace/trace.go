// Package trace follows packets through the nodes with nftables' own tracing, to see where they end.
package trace

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net/netip"
	"sync"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/model"
)

// Flow is the traffic from one client to one port.
type Flow struct {
	// Client may be zero, for any pod.
	Client     model.Client
	To         netip.AddrPort
	Transports []model.Protocol
	// Crowded means that it has too many connections at once to trace them all. The kernel would drop the later ones' events.
	Crowded bool
}

// MostFlows is how many a trace can tell apart.
const MostFlows = 8

// watchScript traces until its input ends, so that it leaves nothing behind even if we are killed. A node has room for one
// trace, as two would mark the same packets.
const watchScript = `exec 9> /run/netdrill-trace.lock; flock 9
	nft --file - <<< "$2"
	trap 'kill "$!"; nft delete table inet "$1"' EXIT
	nft monitor trace 9>&- &
	echo watching
	read -r || true`

// Trace is one that is under way.
type Trace struct {
	inputs   []io.Closer
	watchers sync.WaitGroup

	mu sync.Mutex
	// parsers is nil until every node is watched, as a packet would otherwise seem not to reach the later ones.
	parsers map[string]*parser
}

// Start traces some flows, which something else must be sending, on some nodes. Every caller must give the nodes in the
// cluster's order. Even after an error, Stop must follow.
func Start(ctx context.Context, nodes []cluster.Node, flows []Flow) (*Trace, error) {
	t := &Trace{}
	parsers := map[string]*parser{}
	for _, node := range nodes {
		if err := t.watch(ctx, node, rules(node.Name, flows)); err != nil {
			return t, fmt.Errorf("trace on %s: %w", node, err)
		}
		parsers[node.Name] = newParser(node.Name)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.parsers = parsers
	return t, nil
}

// watch returns once the node is watched.
func (t *Trace) watch(ctx context.Context, node cluster.Node, rules string) error {
	input, keepAlive := io.Pipe()
	events, output := io.Pipe()
	t.inputs = append(t.inputs, keepAlive)
	t.watchers.Go(func() {
		output.CloseWithError(node.Machine().Stream(ctx, input, output, "bash", "-ec", watchScript, "netdrill", table, rules))
	})
	lines := bufio.NewScanner(events)
	if !lines.Scan() {
		return errors.Join(errors.New("it did not start"), lines.Err())
	}
	t.watchers.Go(func() {
		defer events.Close()
		for lines.Scan() {
			t.take(node.Name, lines.Text())
		}
	})
	return nil
}

func (t *Trace) take(node, line string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if p, watched := t.parsers[node]; watched {
		p.take(line)
	}
}

// Passages returns those of a flow so far, by its index.
func (t *Trace) Passages(flow int) (passages Passages) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, p := range t.parsers {
		for _, passage := range p.passages {
			if passage.flow == flow {
				passages = append(passages, *passage)
			}
		}
	}
	return passages
}

// Stop ends the trace, and waits until its rules are gone.
func (t *Trace) Stop() {
	for _, input := range t.inputs {
		_ = input.Close() // a pipe's Close cannot fail
	}
	t.watchers.Wait()
}
