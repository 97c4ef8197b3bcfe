// Package progress tells the user what a run is doing, and how long each step took.
package progress

import (
	"fmt"
	"io"
	"sync"
	"time"
)

// reassureEvery is how often a long step says that it is still going.
const reassureEvery = time.Minute

// Log prints lines stamped with the time since it was made. It is safe for concurrent use.
type Log struct {
	mu    sync.Mutex
	out   io.Writer
	began time.Time
}

// New returns a log that prints to out.
func New(out io.Writer) *Log { return &Log{out: out, began: time.Now()} }

// Printf prints one stamped line.
func (l *Log) Printf(format string, args ...any) {
	l.mu.Lock()
	defer l.mu.Unlock()
	elapsed := int(time.Since(l.began).Seconds())
	fmt.Fprintf(l.out, "[%02d:%02d] %s\n", elapsed/60, elapsed%60, fmt.Sprintf(format, args...))
}

// Step announces work, does it, and reports how long it took. Its error names the step.
func (l *Log) Step(name string, work func() error) error {
	began := time.Now()
	l.Printf("%s ...", name)
	done := make(chan error, 1)
	go func() { done <- work() }()
	reassure := time.NewTicker(reassureEvery)
	defer reassure.Stop()
	for {
		select {
		case <-reassure.C:
			l.Printf("%s: %s so far", name, time.Since(began).Round(time.Second))
		case err := <-done:
			if err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
			l.Printf("%s: done in %.1fs", name, time.Since(began).Seconds())
			return nil
		}
	}
}
