package probe

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"time"

	"github.com/netdrill/netdrill/fixtures/agent/wire"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/probe/codec"
	"github.com/netdrill/netdrill/internal/base/clock"
)

const hangUpTimeout = 5 * time.Second

// link is the control connection to one agent.
type link struct {
	orders io.WriteCloser
	kill   context.CancelFunc
	ended  chan struct{}
}

// relay carries orders to an agent, and its output back, until either side closes.
type relay func(ctx context.Context, orders io.Reader, output io.Writer) error

// sink takes the samples of each stream.
type sink interface {
	AddSample(stream int, sample history.Sample)
}

// dial records what an agent reports from now on, on our clock. sharedClock says that the two should be the same.
func dial(ctx context.Context, carry relay, sharedClock bool, recorder sink) (*link, error) {
	theirOrders, orders := io.Pipe()
	output, theirOutput := io.Pipe()
	life, kill := context.WithCancel(context.WithoutCancel(ctx))
	defer context.AfterFunc(ctx, kill)() // ctx bounds the dialling, not the link

	asked := history.Now()
	relayed := make(chan error, 1)
	go func() {
		defer theirOrders.Close()
		defer theirOutput.Close()
		relayed <- carry(life, theirOrders, theirOutput)
	}()
	l := &link{orders: orders, kill: kill, ended: make(chan struct{})}
	messages := json.NewDecoder(output)
	offset, err := l.greet(messages, asked, sharedClock)
	var relayErr error
	go func() {
		defer close(l.ended)
		record(messages, offset, recorder)
		_ = output.Close()   // or the relay could wait for ever to write
		relayErr = <-relayed // later on, a link that breaks shows as a stream that stops reporting
	}()
	if err != nil {
		l.close()
		return nil, cmp.Or(relayErr, err)
	}
	return l, nil
}

// greet waits for the agent to speak, and returns the offset of its clock.
func (l *link) greet(messages *json.Decoder, asked time.Time, sharedClock bool) (time.Duration, error) {
	hear := func() (time.Time, error) {
		var hello wire.Hello
		err := messages.Decode(&hello)
		return hello.Clock, err
	}
	theirs, err := hear()
	if err != nil || sharedClock && (clock.Reading{Asked: asked, Theirs: theirs, Answered: history.Now()}).Agrees() {
		return 0, err
	}
	return clock.Offset(func() (time.Time, error) {
		if err := l.send(wire.Probe{Ping: true}); err != nil {
			return time.Time{}, err
		}
		return hear()
	})
}

func record(messages *json.Decoder, offset time.Duration, recorder sink) {
	for {
		var batch []wire.Sample
		if messages.Decode(&batch) != nil {
			return
		}
		for _, got := range batch {
			recorder.AddSample(got.Stream, codec.Sample(got, offset))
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
