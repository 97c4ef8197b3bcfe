package docker

import (
	"context"
	"errors"
	"fmt"
	"time"
)

const (
	watchEvery = 5 * time.Second
	// One ping may go unanswered because the machine is busy.
	pingsToLose = 3
)

// ErrLost is wrapped by the error for an engine that has stopped, or hangs.
var ErrLost = errors.New("the container engine stopped answering")

// Lost returns an error if the engine no longer answers, and nil if it does or ctx ends.
func Lost(ctx context.Context) (err error) {
	for range pingsToLose {
		if _, err = Ping(ctx); err == nil || ctx.Err() != nil {
			return nil //nolint:nilerr // that ping was cut short
		}
	}
	return fmt.Errorf("%w: %w", ErrLost, err)
}

// Watch is Lost for as long as ctx lasts.
func Watch(ctx context.Context) error {
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(watchEvery):
		}
		if err := Lost(ctx); err != nil {
			return err
		}
	}
}
