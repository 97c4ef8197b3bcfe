package probe

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"net"
	"time"

	"github.com/netdrill/netdrill/fixtures/agent/tether"
)

const (
	redialEvery    = time.Second
	openingTimeout = 30 * time.Second
)

// tethered returns a relay that starts another whenever the last has broken, and takes the conversation up where it stopped.
func tethered(carry relay) relay {
	return func(ctx context.Context, orders io.Reader, output io.Writer) error {
		var opening tether.Opening
		rand.Read(opening.Conversation[:])
		end := tether.New(output)
		go func() {
			_, _ = io.Copy(end, orders) // however they end, the conversation is over
			end.Close()
		}()
		for {
			err := carryOnce(ctx, carry, opening, end)
			if errors.Is(err, tether.ErrOver) || time.Since(end.Heard()) > tether.Patience {
				return err
			}
			opening.Resumes = true
			select {
			case <-ctx.Done():
				return err
			case <-time.After(redialEvery):
			}
		}
	}
}

func carryOnce(ctx context.Context, carry relay, opening tether.Opening, end *tether.End) error {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	ours, theirs := net.Pipe()
	relayed := make(chan error, 1)
	go func() {
		defer theirs.Close()
		relayed <- carry(ctx, theirs, theirs)
	}()
	// A relay that hangs takes nothing.
	err := cmp.Or(ours.SetWriteDeadline(time.Now().Add(openingTimeout)), opening.Send(ours), ours.SetWriteDeadline(time.Time{}))
	if err == nil {
		err = end.Carry(ours)
	}
	_ = ours.Close() // Carry may have
	select {
	case failed := <-relayed:
		if !errors.Is(err, tether.ErrOver) {
			return cmp.Or(failed, err)
		}
	case <-time.After(redialEvery):
	}
	return err
}
