// Package idle tells how many of a Linux machine's processors have nothing to do.
package idle

import (
	"fmt"
	"time"

	"github.com/prometheus/procfs"
)

// Reading is how long all processors together had been idle at some time.
type Reading struct {
	At      time.Time
	seconds float64
}

// Read takes a reading of this machine. The kernel counts idle time in steps of 10 ms.
func Read() (Reading, error) {
	proc, err := procfs.NewDefaultFS()
	if err != nil {
		return Reading{}, err
	}
	stat, err := proc.Stat()
	return Reading{time.Now(), stat.CPUTotal.Idle + stat.CPUTotal.Iowait}, err
}

// UptimeFile has a machine's idle time in one short line, which suits reading it from afar.
const UptimeFile = "/proc/uptime"

// ParseUptime returns the reading of a machine whose UptimeFile has just been read.
func ParseUptime(line string) (Reading, error) {
	reading := Reading{At: time.Now()}
	var up float64
	if _, err := fmt.Sscan(line, &up, &reading.seconds); err != nil {
		return Reading{}, fmt.Errorf("read %s: %w", UptimeFile, err)
	}
	return reading, nil
}

// CoresSince returns how many processors were idle, on average, since an earlier reading.
func (r Reading) CoresSince(earlier Reading) float64 {
	return (r.seconds - earlier.seconds) / r.At.Sub(earlier.At).Seconds()
}
