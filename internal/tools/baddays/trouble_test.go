//go:build engine

package baddays

import (
	"context"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/fixtures/clients"
	"github.com/netdrill/netdrill/internal/base/command"
	"github.com/netdrill/netdrill/internal/report"
)

func TestTheEngineStops(t *testing.T) {
	m := prepare(t)
	address := m.docker("context", "inspect", "--format", "{{.Endpoints.docker.Host}}")[0]
	// The engine may be a user's, so what stops is a relay before it.
	life, stop := context.WithCancel(t.Context())
	t.Setenv("DOCKER_HOST", "unix://"+relay(life, t, strings.TrimPrefix(address, "unix://")))
	r := startRun(t, t.TempDir(), holdsFault).await(faultHeld)
	stop()
	r.ends(report.ExitCouldNotRun, "the container engine stopped answering")
	r.leftNoPass()

	t.Setenv("DOCKER_HOST", address)
	clean(t)
	m.isAsItWas()
}

// relay returns a socket that leads to another for as long as ctx lasts.
func relay(ctx context.Context, t *testing.T, to string) string {
	t.Helper()
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: filepath.Join(t.TempDir(), "engine")})
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	carry := func(from, to *net.UnixConn) {
		context.AfterFunc(ctx, func() { _ = from.Close() })
		_, _ = io.Copy(to, from) // however it ends, the other side is told
		_ = to.CloseWrite()
	}
	go func() {
		for client, err := listener.AcceptUnix(); err == nil; client, err = listener.AcceptUnix() {
			if server, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: to}); err == nil {
				go carry(client, server)
				go carry(server, client)
			}
		}
	}()
	return listener.Addr().String()
}

func TestTheArtifactsDiskFills(t *testing.T) {
	const size = 4 << 20
	g, m, disk := NewWithT(t), prepare(t), t.TempDir()
	g.Expect(command.New("mount", "--types", "tmpfs", "--options", "size=4m", "netdrill", disk).Run(t.Context())).To(Succeed())
	t.Cleanup(func() { g.Expect(syscall.Unmount(disk, 0)).To(Succeed()) })

	r := startRun(t, disk, quick, "--repeat=10").await("baseline proven")
	g.Expect(os.WriteFile(filepath.Join(disk, "ballast"), make([]byte, size), 0o600)).To(MatchError(syscall.ENOSPC))
	r.ends(report.ExitCouldNotRun, "no space left on device")
	r.leftNoPass()
	m.isAsItWas()
}

func TestACacheEntryIsDamaged(t *testing.T) {
	m := prepare(t)
	NewWithT(t).Expect(os.Truncate(m.images.Agent.Path, 4096)).To(Succeed())
	startRun(t, t.TempDir(), quick).await("is damaged, so it is made again").passes()
	m.isAsItWas()
}

func TestAClientIsKilled(t *testing.T) {
	m := prepare(t)
	r := startRun(t, t.TempDir(), holdsFault).await(faultHeld)
	m.docker("exec", m.newNode("worker2"), "pkill", "-KILL", "--full", "^/agent serve --control="+clients.PodSocket)
	r.ends(report.ExitCouldNotRun, "stopped reporting")
	r.leftNoPass()
	m.isAsItWas()
}

func TestTwoRunsAtOnce(t *testing.T) {
	m, artifacts := prepare(t), t.TempDir()
	first := startRun(t, artifacts, quick).await("boot the nodes ...")
	startRun(t, artifacts, quick).ends(report.ExitCouldNotRun, "another run is using it")
	other := startRun(t, artifacts, quick, "--profile=flannel-nftables").await("boot the nodes ...")
	start(t, "clean").ends(report.ExitPassed, "another run is using it")
	first.passes()
	other.passes()
	m.isAsItWas()
}
