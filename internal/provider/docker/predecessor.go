package docker

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"
	"time"
)

const pidFile = "/var/run/docker.pid"

// awaitExit waits for the end of the process that a pid file names, if there is one. A daemon that is told to stop
// falls silent at once, but no other can start until it has stopped its containers.
func awaitExit(ctx context.Context, pidFile string, patience time.Duration) error {
	ctx, cancel := context.WithTimeoutCause(ctx, patience, fmt.Errorf("it has not ended in %s", patience))
	defer cancel()
	for {
		pid, running := runningProcess(pidFile)
		if !running {
			return nil
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("%s names process %d, which does not answer: %w", pidFile, pid, context.Cause(ctx))
		case <-time.After(startPoll):
		}
	}
}

func runningProcess(pidFile string) (pid int, running bool) {
	text, _ := os.ReadFile(pidFile) // no file, no process
	pid, err := strconv.Atoi(strings.TrimSpace(string(text)))
	return pid, err == nil && pid > 0 && syscall.Kill(pid, 0) == nil
}
