package drill_test

import (
	"context"
	"path/filepath"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/fixtures"
	"github.com/netdrill/netdrill/framework/drill"
	"github.com/netdrill/netdrill/framework/drill/drilltest"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/probe"
)

// trial is a drill on a cluster in memory, with a Service of two backends that a pod on each node probes.
type trial struct {
	*drill.Drill
	*WithT
	cluster *drilltest.Cluster
	web     *drill.Workload
	service *drill.Service
	streams []int
}

// newCluster is for a test on synctest's clock, which costs no waiting.
func newCluster(t *testing.T) *drilltest.Cluster {
	t.Helper()
	c, err := drilltest.New()
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return c
}

func begin(t *testing.T, c *drilltest.Cluster) *trial {
	t.Helper()
	g, ctx := NewWithT(t), t.Context()
	d, err := drill.Begin(ctx, drill.Config{ID: "test/one", Cluster: c.Cluster, EvidenceDir: filepath.Join(t.TempDir(), "evidence")})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(d.WatchServices(ctx)).To(Succeed())
	web, err := d.Deploy(ctx, fixtures.Workload{Name: "web", Replicas: 2})
	g.Expect(err).NotTo(HaveOccurred())
	service, _, err := d.CreateService(ctx, fixtures.Service("web"))
	g.Expect(err).NotTo(HaveOccurred())

	target := model.Target{Route: model.ByClusterIP, Service: "web", Protocol: model.TCP, Address: service.Current().ClusterIP, Port: fixtures.TCPPort}
	streams, err := d.Prober.Start(ctx, []model.Target{target}, probe.FromPods(), probe.Every(100*time.Millisecond))
	g.Expect(err).NotTo(HaveOccurred())
	return &trial{Drill: d, WithT: g, cluster: c, web: web, service: service, streams: streams}
}

func (tr *trial) claim(ctx context.Context, kind history.ClaimKind, name string, cause history.Moment) error {
	return drill.Missed(tr.ClaimTraffic(ctx, history.Claim{
		Kind: kind, Name: name, Made: history.Now(), Cause: cause, Deadline: tr.Cluster.Profile.Deadlines().Programming,
		Streams: tr.streams, State: tr.State(tr.web.Backends()),
	}))
}

func (tr *trial) baseline(ctx context.Context) error {
	return tr.claim(ctx, history.Baseline, "baseline", drill.Start())
}

// scaleUp adds a backend, and claims that traffic follows.
func (tr *trial) scaleUp(ctx context.Context) error {
	scaled, err := tr.web.Scale(ctx, 3)
	tr.Expect(err).NotTo(HaveOccurred())
	return tr.claim(ctx, history.Settles, "all three answer", scaled)
}

func (tr *trial) inject(ctx context.Context, f *drilltest.Fault) *drill.Outage {
	f.Cluster = tr.cluster
	outage, err := tr.Inject(ctx, f)
	tr.Expect(err).NotTo(HaveOccurred())
	return outage
}
