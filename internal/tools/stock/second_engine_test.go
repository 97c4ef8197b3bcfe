//go:build engine && linux

package stock

import (
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"

	"github.com/netdrill/netdrill/internal/base/command"
)

// imageStore is where an engine keeps its images. A new installation of Docker 29 has containerd's.
type imageStore string

const (
	classicStore    imageStore = "classic"
	containerdStore imageStore = "containerd"
)

const nobody = 65534

// startEngine is the first process of its namespaces. With a /run of its own, the engine has the usual socket and finds
// none of the machine's daemons. $1 is a folder for its data, and the rest is its command.
const startEngine = `set -e
mount -t proc proc /proc
mount -t tmpfs tmpfs /run
mount --bind "$1" /mnt
shift
ip link set lo up
"$@" &
trap 'kill $!; wait' INT
wait`

// userOfSecondEngine starts this machine's Docker again, empty, in namespaces that share only its kernel and programs.
// The user is nobody, whose home is in the test's folder.
func userOfSecondEngine(ctx context.Context, t *testing.T, s supplies, store imageStore) user {
	t.Helper()
	g, dir := NewWithT(t), t.TempDir()
	config := fmt.Sprintf(`{"data-root": "/mnt/docker", "group": "%d", "features": {"containerd-snapshotter": %t}}`, nobody, store == containerdStore)
	g.Expect(os.WriteFile(filepath.Join(dir, "daemon.json"), []byte(config), 0o644)).To(Succeed())
	g.Expect(os.WriteFile(filepath.Join(dir, "registry.pem"), s.registry.certificate, 0o644)).To(Succeed())
	g.Expect(os.Mkdir(filepath.Join(dir, "home"), 0o700)).To(Succeed())
	g.Expect(os.Chown(filepath.Join(dir, "home"), nobody, nobody)).To(Succeed())
	log, err := os.Create(filepath.Join(dir, "dockerd.log"))
	g.Expect(err).NotTo(HaveOccurred())
	defer log.Close()

	dockerd, environment := firstEngine(t)
	running, stop := context.WithCancel(context.WithoutCancel(ctx))
	engine := command.Command{
		Args: []string{"sh", "-c", startEngine, "sh", dir, dockerd, "--config-file=/mnt/daemon.json"},
		Env:  append(environment, engineEnvironment("/mnt/registry.pem")...),
	}.Prepare(running)
	engine.Stdout = log
	engine.Stderr = log
	engine.WaitDelay = time.Minute // for it to stop any containers
	engine.SysProcAttr.Cloneflags = syscall.CLONE_NEWPID | syscall.CLONE_NEWNET
	engine.SysProcAttr.Unshareflags = syscall.CLONE_NEWNS // unlike a clone, this also keeps its mounts from spreading
	g.Expect(engine.Start()).To(Succeed())
	t.Cleanup(func() {
		stop()
		_ = engine.Wait() // it was told to stop
		if t.Failed() {
			said, _ := os.ReadFile(log.Name())
			t.Logf("the engine's log ends:\n%s", command.Tail(string(said)))
		}
	})

	u := user{t: t, supplies: s, shell: func(script string) command.Command {
		id := strconv.Itoa(nobody)
		return command.New("nsenter", "--target="+strconv.Itoa(engine.Process.Pid), "--mount", "--net", "--pid", "--setuid="+id, "--setgid="+id,
			"env", "--ignore-environment", "--chdir=/mnt/home", "HOME=/mnt/home", "PATH=/usr/local/bin:/usr/bin:/bin", "sh", "-c", script)
	}}
	status := g.Eventually(u.shell("docker info --format '{{.DriverStatus}}'").Output, time.Minute, time.Second).WithContext(ctx)
	if store == containerdStore {
		status.Should(ContainSubstring("io.containerd.snapshotter"))
	} else {
		status.ShouldNot(ContainSubstring("io.containerd.snapshotter"))
	}
	listener, err := listenBeside(ctx, engine.Process.Pid, proxyAddress)
	g.Expect(err).NotTo(HaveOccurred())
	s.registry.serveProxy(t, listener)
	return u
}

// firstEngine returns the program of the machine's engine, and the PATH on which that finds its helpers.
func firstEngine(t *testing.T) (program string, environment []string) {
	t.Helper()
	g := NewWithT(t)
	text, err := os.ReadFile("/var/run/docker.pid")
	g.Expect(err).NotTo(HaveOccurred())
	pid, err := strconv.Atoi(strings.TrimSpace(string(text)))
	g.Expect(err).NotTo(HaveOccurred())
	process, err := procfs.NewProc(pid)
	g.Expect(err).NotTo(HaveOccurred())
	program, err = process.Executable()
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(process.Environ()).To(ContainElement(HavePrefix("PATH="), &environment))
	return program, environment
}

// listenBeside listens in the network namespace of another process. Its thread is put back and not left to end: a
// program is interrupted when the thread that started it ends, and this one may have started the engine.
func listenBeside(ctx context.Context, pid int, address string) (net.Listener, error) {
	runtime.LockOSThread()
	ours, err := os.Open("/proc/thread-self/ns/net")
	if err != nil {
		return nil, err
	}
	defer ours.Close()
	theirs, err := os.Open(fmt.Sprintf("/proc/%d/ns/net", pid))
	if err != nil {
		return nil, err
	}
	defer theirs.Close()
	if err := unix.Setns(int(theirs.Fd()), unix.CLONE_NEWNET); err != nil {
		return nil, err
	}
	listener, listening := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err := unix.Setns(int(ours.Fd()), unix.CLONE_NEWNET); err != nil {
		return nil, err
	}
	runtime.UnlockOSThread()
	return listener, listening
}
