// Package idle tells how many of this machine's processors have nothing to do. It needs Linux's /proc/stat.
package idle

import (
	"time"

	"github.com/prometheus/procfs"
)

// Reading is how long all processors together had been idle at some time.
type Reading struct {
	At      time.Time
	seconds float64
}

// Read takes a reading. The kernel counts idle time in steps of 10 ms.
func Read() (Reading, error) {
	proc, err := procfs.NewDefaultFS()
	if err != nil {
		return Reading{}, err
	}
	stat, err := proc.Stat()
	return Reading{time.Now(), stat.CPUTotal.Idle + stat.CPUTotal.Iowait}, err
}

// CoresSince returns how many processors were idle, on average, since an earlier reading.
func (r Reading) CoresSince(earlier Reading) float64 {
	return (r.seconds - earlier.seconds) / r.At.Sub(earlier.At).Seconds()
}
