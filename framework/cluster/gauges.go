package cluster

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/netdrill/netdrill/internal/base/clock"
	"github.com/netdrill/netdrill/internal/base/idle"
)

// PrintClock is the shell command whose output ParseClock reads.
const PrintClock = "date +%s%N"

// ParseClock returns the time that a host printed, on that host's clock.
func ParseClock(line string) (time.Time, error) {
	nanoseconds, err := strconv.ParseInt(line, 10, 64)
	return time.Unix(0, nanoseconds).UTC(), err
}

// ClockOffset returns what to add to a host's times, to put them on this machine's clock.
func (c *Cluster) ClockOffset(ctx context.Context, host Host) (time.Duration, error) {
	if c.Offers.SharedClock {
		return 0, nil
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	read := host.openGauge(ctx, PrintClock)
	offset, err := clock.Offset(func() (time.Time, error) {
		line, err := read()
		if err != nil {
			return time.Time{}, err
		}
		return ParseClock(line)
	})
	if err != nil {
		return 0, fmt.Errorf("%s: %w", host, err)
	}
	return offset, nil
}

// IdleMeter returns a function that reads the idle time of the one machine that runs all the nodes, until ctx ends.
// It returns nil if there is no such machine.
func (c *Cluster) IdleMeter(ctx context.Context) func() (idle.Reading, error) {
	switch {
	case c.Offers.SharedProcessors:
		return idle.Read
	case c.Offers.OutsideHost: // it is on the nodes' machine, and no fault stops it
		read := c.Outside.openGauge(ctx, "cat "+idle.UptimeFile)
		return func() (idle.Reading, error) {
			line, err := read()
			if err != nil {
				return idle.Reading{}, err
			}
			return idle.ParseUptime(line)
		}
	default:
		return nil
	}
}

// openGauge returns a function that runs a shell command in the host, and returns the line that it prints. All its calls
// share one connection, which lasts until ctx ends, since getting into a host takes longer than what gauges measure.
func (h Host) openGauge(ctx context.Context, command string) (read func() (string, error)) {
	requests, request := io.Pipe()
	answers, answer := io.Pipe()
	context.AfterFunc(ctx, func() { _ = request.Close() }) // which ends the loop in the host
	go func() {
		ended := cmp.Or(h.Machine().Stream(ctx, requests, answer, "bash", "-ec", "while read -r; do "+command+"; done"), io.EOF)
		requests.CloseWithError(ended)
		answer.CloseWithError(ended)
	}()
	lines := bufio.NewReader(answers)
	return func() (string, error) {
		if _, err := fmt.Fprintln(request); err != nil {
			return "", err
		}
		line, err := lines.ReadString('\n')
		return strings.TrimSpace(line), err
	}
}
