//go:build !linux

package command

import "syscall"

// withoutOrphans can do nothing here: only Linux tells a program of its parent's end.
func withoutOrphans() *syscall.SysProcAttr { return &syscall.SysProcAttr{} }
