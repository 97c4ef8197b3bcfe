package docker

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

func TestADaemonThatIsStoppingIsWaitedFor(t *testing.T) {
	g, file := NewWithT(t), filepath.Join(t.TempDir(), "docker.pid")
	g.Expect(awaitExit(t.Context(), file, 0)).To(Succeed(), "without a file")

	stopping := exec.CommandContext(t.Context(), "sleep", "60")
	g.Expect(stopping.Start()).To(Succeed())
	pid := strconv.Itoa(stopping.Process.Pid)
	g.Expect(os.WriteFile(file, []byte(pid), 0o600)).To(Succeed())
	g.Expect(awaitExit(t.Context(), file, time.Millisecond)).To(MatchError(ContainSubstring("names process " + pid)))

	ended := make(chan error, 1)
	go func() { ended <- awaitExit(t.Context(), file, time.Minute) }()
	g.Consistently(ended).ShouldNot(Receive())
	g.Expect(stopping.Process.Kill()).To(Succeed())
	g.Expect(stopping.Wait()).NotTo(Succeed())
	g.Eventually(ended, time.Minute).Should(Receive(Succeed()), "though its file is left")
}
