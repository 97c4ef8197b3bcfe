//go:build engine && linux

package stock

import (
	"os"
	"runtime"
	"testing"

	. "github.com/onsi/gomega"
)

func TestStock(t *testing.T) {
	g, ctx := NewWithT(t), interruptible(t)
	g.Expect(runtime.GOARCH).To(Equal("amd64"), "the guest's images are built on this machine")
	processor := chooseProcessor(t)
	focus := os.Getenv("FOCUS")
	if focus == "" && processor.emulated {
		focus = lightScenario
	}

	u := userOfGuest(ctx, t, gather(ctx, t), processor)
	t.Log("the guest runs", u.output(ctx, "uname -sr && docker --version"))
	g.Expect(u.output(ctx, "stat --file-system --format=%T /sys/fs/cgroup")).To(Equal("cgroup2fs"))
	u.install(ctx)
	said := u.passes(ctx, "flannel-ipvs", focus)
	g.Expect(said).To(ContainSubstring("load the kernel module ip_vs"))
	g.Expect(said).To(ContainSubstring("raise fs.inotify.max_user_instances"))
}
