package command

import "syscall"

// withoutOrphans has a program interrupted when this process ends, even by kill -9.
func withoutOrphans() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGINT} }
