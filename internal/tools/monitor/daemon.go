package main

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"os"
	"path/filepath"

	"github.com/netdrill/netdrill/internal/base/command"
)

// daemon is a program that runs on this machine until it is stopped.
type daemon struct {
	pid  int
	log  string
	stop func()
}

// startDaemon keeps the program's output in a folder.
func startDaemon(ctx context.Context, dir string, args ...string) (daemon, error) {
	log, err := os.Create(filepath.Join(dir, filepath.Base(args[0])+".log"))
	if err != nil {
		return daemon{}, err
	}
	defer log.Close()
	ctx, cancel := context.WithCancel(ctx)
	process := command.New(args...).Prepare(ctx)
	process.Stdout = log
	process.Stderr = log
	if err := process.Start(); err != nil {
		cancel()
		return daemon{}, err
	}
	return daemon{pid: process.Process.Pid, log: log.Name(), stop: func() {
		cancel()
		_ = process.Wait() // it was told to stop
	}}, nil
}

// explain adds the program's last words to an error, if there is one.
func (d daemon) explain(err error) error {
	if err == nil {
		return nil
	}
	said, _ := os.ReadFile(d.log) // the error stands without them
	return fmt.Errorf("%w\n%s ends:\n%s", err, filepath.Base(d.log), command.Tail(string(said)))
}

// freeAddress returns one on loopback at which nothing listens.
func freeAddress(ctx context.Context) (netip.AddrPort, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return netip.AddrPort{}, err
	}
	return listener.Addr().(*net.TCPAddr).AddrPort(), listener.Close()
}
