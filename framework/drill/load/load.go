// Package load tells when this machine has no processor to spare.
package load

import (
	"context"
	"time"

	"github.com/prometheus/procfs"

	"github.com/netdrill/netdrill/framework/history"
)

const (
	// readEvery is long beside the kernel's count of idle time, which goes in steps of 10 ms.
	readEvery = 250 * time.Millisecond
	// leastSpare is the share of one core that must have been idle.
	leastSpare = 0.05
)

// Watch records the machine's saturation until ctx ends. Where there is no /proc/stat, it records none.
func Watch(ctx context.Context, recorder *history.Recorder) {
	before, err := read()
	for tick := time.Tick(readEvery); err == nil; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
		var now reading
		if now, err = read(); err == nil {
			recorder.SetSaturated(before.at, now.idleSeconds-before.idleSeconds < leastSpare*now.at.Sub(before.at).Seconds())
			before = now
		}
	}
}

type reading struct {
	at          time.Time
	idleSeconds float64
}

func read() (reading, error) {
	proc, err := procfs.NewDefaultFS()
	if err != nil {
		return reading{}, err
	}
	stat, err := proc.Stat()
	return reading{history.Now(), stat.CPUTotal.Idle + stat.CPUTotal.Iowait}, err
}
