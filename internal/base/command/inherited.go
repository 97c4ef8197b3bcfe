package command

import (
	"os"
	"strconv"
	"syscall"
)

// Go opens its own files so that no child gets them, but passes on those that this process inherited. A child that
// outlives us would then hold our caller's locks and pipes for good. Libraries start children too, so the files are
// marked once, before any can.
func init() {
	descriptors, _ := os.ReadDir("/dev/fd") // Linux and macOS both have it
	for _, entry := range descriptors {
		descriptor, err := strconv.Atoi(entry.Name())
		if err == nil && descriptor > syscall.Stderr {
			syscall.CloseOnExec(descriptor)
		}
	}
}
