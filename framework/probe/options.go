package probe

import (
	"time"

	"github.com/netdrill/netdrill/framework/history"
)

const defaultInterval = 40 * time.Millisecond

// Option changes how a stream probes.
type Option struct{ apply func(*history.Stream) }

// Every sets the average time from the start of one probe to the next. The default is 40 ms. Each gap differs from it at
// random, by up to three quarters of it and at most half a second.
func Every(interval time.Duration) Option {
	return Option{func(stream *history.Stream) { stream.Interval = interval }}
}

// Held sends all of a stream's requests over one TCP connection, or from one UDP source port. A connection that
// breaks is not made again; a UDP socket that the kernel disconnects is connected again, from the same port.
func Held() Option { return Option{func(stream *history.Stream) { stream.Held = true }} }

// Of says which kind of traffic a stream stands for.
func Of(kind history.Traffic) Option {
	return Option{func(stream *history.Stream) { stream.Kind = kind }}
}

// Size makes each UDP or raw TCP request, and its reply, this many bytes long: at least 512. Of held streams, only TCP
// may have a size.
func Size(bytes int) Option { return Option{func(stream *history.Stream) { stream.Size = bytes }} }

// Timeout sets how long a probe may take. It is for large requests on a held connection, where TCP's own retransmissions
// are no retry in disguise.
func Timeout(limit time.Duration) Option {
	return Option{func(stream *history.Stream) { stream.Timeout = limit }}
}

// AnySender takes a UDP reply from any address and port, as a client with an unconnected socket does.
func AnySender() Option { return Option{func(stream *history.Stream) { stream.AnySender = true }} }

// Burst starts many TCP probes together at each interval, and has all their connections open at once.
func Burst(connections int) Option {
	return Option{func(stream *history.Stream) { stream.Burst = connections }}
}
