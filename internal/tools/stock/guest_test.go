//go:build engine && linux

package stock

import (
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/prometheus/procfs"

	"github.com/netdrill/netdrill/internal/base/command"
	"github.com/netdrill/netdrill/internal/base/debian"
	"github.com/netdrill/netdrill/internal/base/progress"
)

const (
	// defaultSlowdown leaves an emulated guest enough of its own time for lightScenario.
	defaultSlowdown = 12
	guestBootLimit  = 10 * time.Minute
)

// processor is how the guest's processors are provided.
type processor struct {
	emulated        bool
	qemuOptions     []string
	kernelArguments string
}

// chooseProcessor takes KVM if it can run any kernel. Without the processor's help, /dev/kvm runs only those built for it.
func chooseProcessor(t *testing.T) processor {
	t.Helper()
	g := NewWithT(t)
	proc, err := procfs.NewDefaultFS()
	g.Expect(err).NotTo(HaveOccurred())
	cores, err := proc.CPUInfo()
	g.Expect(err).NotTo(HaveOccurred())
	count := strconv.Itoa(len(cores))
	_, noKVM := os.Stat("/dev/kvm")
	if noKVM == nil && (slices.Contains(cores[0].Flags, "vmx") || slices.Contains(cores[0].Flags, "svm")) {
		return processor{qemuOptions: []string{"-accel", "kvm", "-cpu", "host", "-smp", count}}
	}

	slowdown := defaultSlowdown
	if text := os.Getenv("SLOW"); text != "" {
		slowdown, err = strconv.Atoi(text)
		g.Expect(slowdown).To(BeNumerically(">", 0), "SLOW must be a whole number: %v", err)
	}
	t.Logf("there is no KVM, so the guest is emulated, and its clock runs %d times slower", slowdown)
	return processor{
		emulated: true,
		// Later processors' vector instructions are slow to emulate.
		qemuOptions: []string{"-accel", "tcg,thread=multi,tb-size=2048", "-cpu", "Nehalem", "-smp", count},
		// Told that its counter runs faster than it does, the guest stretches every time-out, lease and deadline alike.
		kernelArguments: fmt.Sprintf("clocksource=tsc tsc=reliable tsc_early_khz=%.0f mitigations=off", cores[0].CPUMHz*1000*float64(slowdown)),
	}
}

// userOfGuest boots a virtual machine that can reach nothing. SSH brings the registry to its loopback.
func userOfGuest(ctx context.Context, t *testing.T, s supplies, p processor) user {
	t.Helper()
	g := NewWithT(t)
	needs := debian.Needs{"qemu-system-x86_64": "qemu-system-x86", "mke2fs": "e2fsprogs", "ssh": "openssh-client"}
	g.Expect(debian.ThisHost().Provide(ctx, progress.New(t.Output()), needs)).To(Succeed())
	files := writeGuest(ctx, t, s.registry.certificate)
	proxy := listenOnLoopback(t)
	s.registry.serveProxy(t, proxy)
	reserved := listenOnLoopback(t)
	g.Expect(reserved.Close()).To(Succeed())
	startGuest(ctx, t, files, p, reserved.Addr())

	u := user{t: t, supplies: s, shell: func(script string) command.Command {
		return command.New("ssh", "-F", "none", "-i", files.key, "-o", "UserKnownHostsFile="+files.knownHosts, "-o", "BatchMode=yes",
			"-o", "ConnectTimeout=120", "-R", proxyAddress+":"+proxy.Addr().String(), "ssh://user@"+reserved.Addr().String(), script)
	}}
	g.Eventually(u.shell("docker version").Run, guestBootLimit, 5*time.Second).WithContext(ctx).Should(Succeed())
	return u
}

func startGuest(ctx context.Context, t *testing.T, files guestFiles, p processor, sshAddress net.Addr) {
	t.Helper()
	console := filepath.Join(t.TempDir(), "console")
	running, stop := context.WithCancel(context.WithoutCancel(ctx))
	qemu := command.New(append([]string{
		"qemu-system-x86_64", "-m", "8G", "-display", "none", "-serial", "file:" + console, "-device", "virtio-rng-pci",
		"-kernel", files.kernel, "-initrd", files.initrd, "-append", "root=/dev/vda rw console=ttyS0 " + p.kernelArguments,
		"-drive", "file=" + files.disk + ",format=raw,if=virtio,cache=unsafe",
		"-netdev", "user,id=wan,restrict=on,hostfwd=tcp:" + sshAddress.String() + "-:22", "-device", "virtio-net-pci,netdev=wan,romfile=",
	}, p.qemuOptions...)...).Prepare(running)
	qemu.Stderr = t.Output()
	NewWithT(t).Expect(qemu.Start()).To(Succeed())
	t.Cleanup(func() {
		stop()
		_ = qemu.Wait() // it was told to stop
		if t.Failed() {
			said, _ := os.ReadFile(console)
			t.Logf("the guest's console ends:\n%s", command.Tail(string(said)))
		}
	})
}

func listenOnLoopback(t *testing.T) net.Listener {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return listener
}
