package probe

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"time"

	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/internal/clients"
	"github.com/netdrill/netdrill/internal/command"
	"github.com/netdrill/netdrill/internal/engine"
	"github.com/netdrill/netdrill/internal/wire"
)

const (
	// clockTolerance is how far an agent's clock may seem to be from ours, beyond the time that asking took.
	clockTolerance = 50 * time.Millisecond
	hangUpTimeout  = 5 * time.Second
)

// link is the control connection to one agent. It runs through the engine and not the cluster's network, so a
// client that a fault has cut off still reports.
type link struct {
	orders io.WriteCloser
	kill   context.CancelFunc
	ended  chan struct{}
}

func dial(ctx context.Context, to agent, recorder *history.Recorder) (*link, error) {
	life, kill := context.WithCancel(context.WithoutCancel(ctx))
	defer context.AfterFunc(ctx, kill)() // ctx bounds the dialling, not the link

	relay := engine.Exec(to.container, clients.Program, "relay", to.socket).Prepare(life)
	var complaints bytes.Buffer
	relay.Stderr = &complaints
	orders, err := relay.StdinPipe()
	if err != nil {
		return nil, err
	}
	output, err := relay.StdoutPipe()
	if err != nil {
		return nil, err
	}
	asked := history.Now()
	if err := relay.Start(); err != nil {
		return nil, err
	}

	l := &link{orders: orders, kill: kill, ended: make(chan struct{})}
	messages := json.NewDecoder(output)
	var hello wire.Hello
	greetingErr := messages.Decode(&hello)
	go func() {
		defer close(l.ended)
		record(messages, recorder)
		_ = relay.Wait() // a link that breaks shows as a stream that stops reporting
	}()
	switch {
	case greetingErr != nil:
		l.close()
		return nil, fmt.Errorf("%w: %s", greetingErr, command.Tail(complaints.String()))
	case hello.Clock.Before(asked.Add(-clockTolerance)) || hello.Clock.After(history.Now().Add(clockTolerance)):
		l.close()
		return nil, fmt.Errorf("its clock is %s off this machine's, so no time could be measured", time.Since(hello.Clock).Abs().Round(time.Millisecond))
	}
	return l, nil
}

func record(messages *json.Decoder, recorder *history.Recorder) {
	for {
		var batch []wire.Sample
		if messages.Decode(&batch) != nil {
			return
		}
		for _, got := range batch {
			sample := history.Sample{
				Start: got.Start.UTC(), Lag: got.Lag, Took: got.Took, Outcome: history.Outcome(got.Outcome), Error: got.Error,
				ReplyFrom: got.ReplyFrom, Records: got.Records, Status: got.Status, Redirect: got.Redirect,
			}
			if r := got.Reply; r != nil {
				sample.Backend = history.Identity{Namespace: r.Namespace, App: r.App, Pod: r.Pod, UID: r.UID, Node: r.Node, Port: r.Port}
				sample.SeenFrom = r.Source.Addr()
			}
			recorder.AddSample(got.Stream, sample)
		}
	}
}

func (l *link) send(order wire.Probe) error { return json.NewEncoder(l.orders).Encode(order) }

func (l *link) broken() bool {
	select {
	case <-l.ended:
		return true
	default:
		return false
	}
}

func (l *link) close() {
	_ = l.orders.Close() // already closed if the link broke
	defer time.AfterFunc(hangUpTimeout, l.kill).Stop()
	<-l.ended
	l.kill()
}
