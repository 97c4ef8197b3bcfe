package docker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"github.com/netdrill/netdrill/internal/base/cache"
	"github.com/netdrill/netdrill/internal/base/command"
	"github.com/netdrill/netdrill/internal/base/debian"
	"github.com/netdrill/netdrill/internal/base/progress"
)

const (
	startTimeout = time.Minute
	startPoll    = 200 * time.Millisecond
)

// daemon is the Docker daemon that netdrill sets up on a machine without one. Its data lives in the cache.
type daemon struct{ store cache.Cache }

func (d daemon) path(name string) string { return d.store.Path("engine", name) }

func (d daemon) startedBefore() bool {
	_, err := os.Stat(d.path("dockerd.log"))
	return err == nil
}

func (d daemon) start(ctx context.Context, log *progress.Log, host debian.Host) error {
	if err := os.MkdirAll(d.path(""), 0o755); err != nil {
		return err
	}
	lock := flock.New(d.path("lock"))
	if _, err := lock.TryLockContext(ctx, startPoll); err != nil {
		return err
	}
	defer lock.Close()

	program, err := d.install(ctx, log, host)
	if err != nil {
		return err
	}
	if _, err := Ping(ctx); err == nil {
		return nil // the package's service started it, or another run did
	}
	return log.Step("start Docker", func() error { return d.launch(ctx, program) })
}

// install returns the path of dockerd.
func (d daemon) install(ctx context.Context, log *progress.Log, host debian.Host) (string, error) {
	if host.Codename != "bookworm" {
		if err := host.Provide(ctx, log, debian.Needs{"dockerd": "docker.io"}); err != nil {
			return "", err
		}
		return "dockerd", host.Provide(ctx, log, debian.Needs{"docker": "docker-cli"})
	}

	// Debian 12's Docker 20.10 cannot start a privileged container where the host lacks any capability.
	// Debian 13's can, and runs on Debian 12's containerd and runc.
	needs := debian.Needs{"containerd": "containerd", "runc": "runc", "tini-static": "tini", "iptables": "iptables"}
	if err := host.Provide(ctx, log, needs); err != nil {
		return "", err
	}
	docker := d.store.Entry("docker", "trixie")
	err := docker.Fill(ctx, func(dir string) error {
		return log.Step("unpack Debian 13's Docker", func() error {
			return debian.Unpack(ctx, "trixie", dir, "docker.io", "docker-cli")
		})
	})
	if err == nil && !command.Exists("docker") {
		err = command.New("install", docker.File("usr/bin/docker"), "/usr/local/bin/docker").Run(ctx)
	}
	return docker.File("usr/sbin/dockerd"), err
}

func (d daemon) launch(ctx context.Context, program string) error {
	if err := awaitExit(ctx, pidFile, startTimeout); err != nil {
		return err
	}
	output, err := os.Create(d.path("dockerd.log"))
	if err != nil {
		return err
	}
	defer output.Close()

	dockerd := d.command(ctx, program, output)
	if err := dockerd.Start(); err != nil {
		return err
	}
	exited := make(chan error, 1)
	go func() { exited <- dockerd.Wait() }()

	ctx, cancel := context.WithTimeoutCause(ctx, startTimeout, fmt.Errorf("no answer in %s; see %s", startTimeout, output.Name()))
	defer cancel()
	for {
		select {
		case err := <-exited:
			said, _ := os.ReadFile(output.Name())
			return fmt.Errorf("dockerd ended (%w):\n%s", cmp.Or(err, errors.New("exit status 0")), command.Tail(string(said)))
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(startPoll):
			if _, err := Ping(ctx); err == nil {
				return nil
			}
		}
	}
}

// command returns the daemon unstarted. It has a session of its own, so that it outlives this run and its Ctrl-C.
func (d daemon) command(ctx context.Context, program string, output *os.File) *exec.Cmd {
	dockerd := exec.CommandContext(context.WithoutCancel(ctx), program, "--data-root", d.path("data"))
	dockerd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	dockerd.Stdout = output
	dockerd.Stderr = output
	dockerd.Dir = "/"
	if filepath.IsAbs(program) {
		beside := filepath.Dir(program)
		dockerd.Env = append(os.Environ(), fmt.Sprintf("PATH=%s:%s:%s", beside, filepath.Join(beside, "../bin"), os.Getenv("PATH")))
	}
	return dockerd
}
