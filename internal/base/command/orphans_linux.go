package command

import "syscall"

// withoutOrphans has a program interrupted when this process ends, even by kill -9. The kernel watches the thread
// that started it, so no goroutine may end while it is locked to its thread.
func withoutOrphans() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGINT} }
