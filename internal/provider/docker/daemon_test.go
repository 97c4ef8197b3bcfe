package docker

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"

	"github.com/gofrs/flock"
	. "github.com/onsi/gomega"
)

// daemonVariable makes the test's process a run that starts the program that it names as its daemon, and ends.
const daemonVariable = "NETDRILL_TEST_DAEMON"

func TestTheDaemonDoesNotHoldTheCallersLock(t *testing.T) {
	g := NewWithT(t)
	if program := os.Getenv(daemonVariable); program != "" {
		output, err := os.Create(program + ".log")
		g.Expect(err).NotTo(HaveOccurred())
		dockerd := daemon{}.command(t.Context(), program, output)
		g.Expect(dockerd.Start()).To(Succeed())
		g.Expect(os.WriteFile(program+".pid", []byte(strconv.Itoa(dockerd.Process.Pid)), 0o600)).To(Succeed())
		return
	}

	program := filepath.Join(t.TempDir(), "dockerd")
	g.Expect(os.WriteFile(program, []byte("#!/bin/sh\nexec sleep 60\n"), 0o700)).To(Succeed())
	lock, err := os.Create(filepath.Join(t.TempDir(), "lock"))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(syscall.Flock(int(lock.Fd()), syscall.LOCK_EX)).To(Succeed())

	run := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	run.Env = append(os.Environ(), daemonVariable+"="+program)
	run.ExtraFiles = []*os.File{lock, lock}
	output, err := run.CombinedOutput()
	g.Expect(err).NotTo(HaveOccurred(), string(output))
	pid, running := runningProcess(program + ".pid")
	g.Expect(running).To(BeTrue(), "the daemon outlives the run")
	t.Cleanup(func() { g.Expect(syscall.Kill(pid, syscall.SIGKILL)).To(Succeed()) })

	g.Expect(lock.Close()).To(Succeed())
	next := flock.New(lock.Name())
	defer next.Close()
	g.Expect(next.TryLock()).To(BeTrue(), "the lock is free once its owner has closed it")
}
