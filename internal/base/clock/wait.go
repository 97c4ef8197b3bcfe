package clock

import (
	"context"
	"time"
)

// Wait lets some time pass, unless ctx ends first.
func Wait(ctx context.Context, length time.Duration) error {
	select {
	case <-time.After(length):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
