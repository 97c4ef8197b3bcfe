package docker

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"syscall"
	"time"

	"github.com/netdrill/netdrill/internal/base/cache"
	"github.com/netdrill/netdrill/internal/base/command"
	"github.com/netdrill/netdrill/internal/base/debian"
	"github.com/netdrill/netdrill/internal/base/progress"
)

const (
	socket      = "/var/run/docker.sock"
	pingTimeout = 10 * time.Second
)

// ErrAbsent means that the machine has no engine running, and that Ensure would start one.
var ErrAbsent = errors.New("no container engine is running")

// Ping returns the version of the engine, if it answers.
func Ping(ctx context.Context) (string, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, pingTimeout, fmt.Errorf("no answer in %s", pingTimeout))
	defer cancel()
	version, err := Docker("version", "--format", "{{.Server.Version}}").Output(ctx)
	if failure, ok := errors.AsType[*command.Error](err); ok && failure.Output != "" {
		return "", errors.New(failure.Output)
	}
	return version, err
}

// Find returns the version of a working engine. Otherwise it returns ErrAbsent, or what the user must do.
func Find(ctx context.Context, store cache.Cache) (string, error) {
	version, err := Ping(ctx)
	if err == nil {
		return version, nil
	}
	return "", survey(ctx, store).advise(err)
}

// Ensure makes sure of a working engine. It installs and starts one only on a machine that has none.
func Ensure(ctx context.Context, log *progress.Log, store cache.Cache) error {
	if _, err := Find(ctx, store); !errors.Is(err, ErrAbsent) {
		return err
	}
	log.Printf("%v: setting up Docker, which turns IP forwarding on and stays running afterwards (%s=1 forbids this)",
		ErrAbsent, debian.NoInstallVariable)
	return daemon{store}.start(ctx, log, debian.ThisHost())
}

// situation is what decides whether a silent engine is ours to start.
type situation struct {
	host      debian.Host
	chosen    string // the setting by which the user picked an engine, if they did
	installed bool   // the machine has a daemon, or something is behind its socket
	ours      bool   // netdrill set up this machine's daemon
}

func survey(ctx context.Context, store cache.Cache) situation {
	found := situation{
		host:      debian.ThisHost(),
		installed: socketInUse(ctx) || command.Exists("dockerd"),
		ours:      daemon{store}.startedBefore(),
	}
	if address := os.Getenv("DOCKER_HOST"); address != "" {
		found.chosen = "DOCKER_HOST=" + address
	} else if name, err := Docker("context", "show").Output(ctx); err == nil && name != "default" {
		found.chosen = "the Docker context " + name
	}
	return found
}

// socketInUse tells an engine that hangs, or that we may not talk to, from the socket that a killed one left behind.
func socketInUse(ctx context.Context) bool {
	conn, err := new(net.Dialer).DialContext(ctx, "unix", socket)
	if err == nil {
		defer conn.Close()
	}
	return !errors.Is(err, syscall.ENOENT) && !errors.Is(err, syscall.ECONNREFUSED)
}

func (s situation) advise(silence error) error {
	switch {
	case s.chosen != "":
		return fmt.Errorf("the container engine at %s does not answer; start it, or choose another: %w", s.chosen, silence)
	case s.installed && (!s.ours || !s.host.MayInstall()):
		return fmt.Errorf("the container engine does not answer; run `sudo systemctl start docker`, and be in the docker group: %w", silence)
	case s.host.MayInstall():
		return ErrAbsent
	case s.host.UsesApt():
		return errors.New(`no container engine is installed; run: sudo sh -c "apt-get install docker.io && usermod -aG docker $USER"`)
	default:
		return errors.New("no container engine is installed; install Docker: https://docs.docker.com/get-started/get-docker/")
	}
}
