package drill

import (
	"context"
	"time"

	"github.com/prometheus/procfs"

	"github.com/netdrill/netdrill/framework/history"
)

const (
	// loadPeriod is long beside the kernel's count of idle time, which goes in steps of 10 ms.
	loadPeriod = 250 * time.Millisecond
	// leastSpare is the share of one core that must have been idle.
	leastSpare = 0.05
)

// watchLoad records when this machine has no processor to spare, until it is stopped. Where there is no /proc/stat,
// it records nothing.
func watchLoad(recorder *history.Recorder) (stop func()) {
	ctx, stop := context.WithCancel(context.Background())
	go func() {
		ticks := time.Tick(loadPeriod)
		before, err := readIdleTime()
		if err != nil {
			return
		}
		for {
			select {
			case <-ctx.Done():
				return
			case <-ticks:
			}
			now, err := readIdleTime()
			if err != nil {
				return
			}
			spareCores := (now.seconds - before.seconds) / now.at.Sub(before.at).Seconds()
			recorder.SetSaturated(before.at, spareCores < leastSpare)
			before = now
		}
	}()
	return stop
}

// idleTime is how long all processors together had been idle at some time.
type idleTime struct {
	at      time.Time
	seconds float64
}

func readIdleTime() (idleTime, error) {
	proc, err := procfs.NewDefaultFS()
	if err != nil {
		return idleTime{}, err
	}
	stat, err := proc.Stat()
	return idleTime{history.Now(), stat.CPUTotal.Idle + stat.CPUTotal.Iowait}, err
}
