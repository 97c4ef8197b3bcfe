package drill

import (
	"context"
	"time"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/history"
)

const (
	// loadPeriod is long beside the kernel's count of idle time, which goes in steps of 10 ms.
	loadPeriod = 250 * time.Millisecond
	// leastSpare is the share of one core that must have been idle.
	leastSpare = 0.05
)

// watchLoad records when the nodes' machine has no processor to spare, until it is stopped. Where that cannot be read,
// it records nothing.
func watchLoad(c *cluster.Cluster, recorder *history.Recorder) (stop func()) {
	ctx, stop := context.WithCancel(context.Background())
	read := c.IdleMeter(ctx)
	if read == nil {
		return stop
	}
	go func() {
		ticks := time.Tick(loadPeriod)
		before, err := read()
		if err != nil {
			return
		}
		for {
			select {
			case <-ctx.Done():
				return
			case <-ticks:
			}
			now, err := read()
			if err != nil {
				return
			}
			recorder.SetSaturated(before.At.UTC().Round(0), now.CoresSince(before) < leastSpare)
			before = now
		}
	}()
	return stop
}
