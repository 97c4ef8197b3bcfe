package detector

import (
	"context"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/netdrill/netdrill/framework/cluster"
)

const readEvery = time.Second

// Watch reads two nodes' proxies at the same times.
type Watch struct {
	cancel        context.CancelFunc
	reading       errgroup.Group
	first, second []Reading
}

// StartWatch takes a reading of each node, and then goes on until it is stopped or ctx ends.
func StartWatch(ctx context.Context, first, second cluster.Node) (*Watch, error) {
	ctx, cancel := context.WithCancel(ctx)
	w := &Watch{cancel: cancel}
	ofFirst, ofSecond := NewReader(ctx, first), NewReader(ctx, second)
	closeReaders := func() {
		ofFirst.Close()
		ofSecond.Close()
	}
	if err := w.read(ofFirst, ofSecond); err != nil {
		cancel()
		closeReaders()
		return nil, err
	}
	w.reading.Go(func() error {
		defer closeReaders()
		for ticks := time.Tick(readEvery); ; {
			select {
			case <-ctx.Done():
				return nil
			case <-ticks:
			}
			if err := w.read(ofFirst, ofSecond); err != nil && ctx.Err() == nil {
				return err
			}
		}
	})
	return w, nil
}

func (w *Watch) read(ofFirst, ofSecond *Reader) error {
	first, err := ofFirst.Read()
	if err != nil {
		return err
	}
	second, err := ofSecond.Read()
	if err != nil {
		return err
	}
	w.first = append(w.first, first)
	w.second = append(w.second, second)
	return nil
}

// Stop returns each node's readings. It may be called again.
func (w *Watch) Stop() (first, second []Reading, err error) {
	w.cancel()
	err = w.reading.Wait()
	return w.first, w.second, err
}
