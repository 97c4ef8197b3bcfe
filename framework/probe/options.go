package probe

import (
	"time"

	"github.com/netdrill/netdrill/internal/wire"
)

const (
	defaultInterval = 40 * time.Millisecond
	// timeout is below TCP's first retransmission, at one second, which would be a retry in disguise.
	timeout = 900 * time.Millisecond
)

// Option changes how a stream probes.
type Option struct{ apply func(*wire.Probe) }

// Every sets the time from the start of one probe to the next. The default is 40 ms.
func Every(interval time.Duration) Option {
	return Option{func(order *wire.Probe) { order.Interval = interval }}
}
