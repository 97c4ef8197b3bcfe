//go:build engine && linux

package stock

import (
	"context"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/base/cache"
	"github.com/netdrill/netdrill/internal/base/progress"
	"github.com/netdrill/netdrill/internal/provider/docker"
	"github.com/netdrill/netdrill/internal/provider/image"
)

const moduleRoot = "../../.."

// supplies are what a user would download.
type supplies struct {
	archive  string
	registry lookalikeRegistry
	// kubernetes is the version of the registry's node image. A run asks for it by tag, as no look-alike has a pinned digest.
	kubernetes string
}

func gather(ctx context.Context, t *testing.T) supplies {
	t.Helper()
	g, log := NewWithT(t), progress.New(t.Output())
	g.Expect(os.Geteuid()).To(BeZero(), "setting up the user's machine takes root")
	archives, _ := filepath.Glob(filepath.Join(moduleRoot, "dist", "netdrill_*_linux_"+runtime.GOARCH+".tar.gz")) // the pattern is well formed
	g.Expect(archives).To(HaveLen(1), "run this test through make, which builds the archive")

	store, err := cache.Open()
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(docker.Ensure(ctx, log, store)).To(Succeed())
	usual, err := profile.Load(profile.Default)
	g.Expect(err).NotTo(HaveOccurred())
	choice, err := image.Choose(usual, "", string(image.Built))
	g.Expect(err).NotTo(HaveOccurred())
	images, err := image.Builder{Store: store, Log: log}.Lookalikes(ctx, choice)
	g.Expect(err).NotTo(HaveOccurred())
	return supplies{archive: archives[0], registry: serveRegistry(t, images), kubernetes: choice.Version()}
}

// interruptible returns a context that ends at Ctrl-C, or just before the test's time is up. Either would otherwise end
// the process, and leave gigabytes behind.
func interruptible(t *testing.T) context.Context {
	t.Helper()
	ctx, stop := signal.NotifyContext(t.Context(), os.Interrupt)
	t.Cleanup(stop)
	if deadline, limited := t.Deadline(); limited {
		ctx, stop = context.WithDeadline(ctx, deadline.Add(-time.Minute))
		t.Cleanup(stop)
	}
	return ctx
}
