package cluster

import (
	"context"
	"errors"
	"fmt"
	"time"

	"sigs.k8s.io/e2e-framework/klient/wait"
)

// SetupTimeout bounds each wait that is not itself under test. It is no deadline, and nothing is judged by it.
const SetupTimeout = 2 * time.Minute

const pollEvery = 200 * time.Millisecond

// WithTimeout is context.WithTimeout with a cause that says how long was waited.
func WithTimeout(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, limit, fmt.Errorf("gave up after %s", limit))
}

// Hopeless marks an error that no further try can mend, so that it ends a wait at once.
func Hopeless(err error) error { return hopelessError{err} }

type hopelessError struct{ error }

// Await tries until there is no error. If that takes too long, it says what was awaited and the last state.
func Await(ctx context.Context, what string, try func(context.Context) error) error {
	return AwaitUpTo(ctx, SetupTimeout, what, try)
}

// AwaitUpTo is Await for what is known to take long.
func AwaitUpTo(ctx context.Context, limit time.Duration, what string, try func(context.Context) error) error {
	ctx, cancel := WithTimeout(ctx, limit)
	defer cancel()
	var last error
	err := wait.For(func(ctx context.Context) (bool, error) {
		err := try(ctx)
		if hopeless, is := errors.AsType[hopelessError](err); is {
			return false, hopeless
		}
		if last == nil || ctx.Err() == nil { // a try that was cut short says less than the one before
			last = err
		}
		return err == nil, nil
	}, wait.WithContext(ctx), wait.WithTimeout(0), wait.WithInterval(pollEvery), wait.WithImmediate())
	if hopeless, is := errors.AsType[hopelessError](err); is {
		return hopeless.error
	} else if err != nil {
		return fmt.Errorf("waiting for %s: %w; last: %w", what, context.Cause(ctx), last)
	}
	return nil
}
