package dns

import (
	"net/netip"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/netdrill/netdrill/fixtures"
	. "github.com/netdrill/netdrill/framework/harness"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/probe"
)

var _ = It("[dns/resolver] resolves names promptly, asked for as a pod's C library asks", Headline, func(ctx SpecContext) {
	env := New(ctx)
	web := env.Deploy(ctx, fixtures.Workload{Name: "web", Replicas: 1})
	Expect(env.ProbeLocally(ctx, web.Backends()).Baseline(ctx)).To(Reach(web.Backends()))

	many := env.CreateService(ctx, "many", fixtures.Headless, fixtures.Ports(corev1.ServicePort{Name: "tcp", Port: fixtures.TCPPort}))
	listed := many.WriteSlices(ctx, unusedAddresses())
	service := web.Expose(ctx)
	rate := probe.Every(env.Interval(4, 60))
	short := env.Probe(ctx, service.AsResolved(ctx), probe.FromPods(), rate)
	long := env.Probe(ctx, many.AsResolved(ctx), probe.FromPods(), rate)
	Expect(short.Since(ctx, service.Created)).To(SettleOn(web.Backends()).Within(env.Deadlines.DNS).As("a name resolves at the first attempt"))
	Expect(long.Since(ctx, listed)).To(SettleOn(nil).Within(env.Deadlines.DNS).As("so does one whose answer needs TCP"))
	short.And(long).ObserveProbes(ctx, 50)
})

// unusedAddresses returns backends in the ranges for documentation, to which nothing is sent. There are too many for one
// datagram of 512 bytes.
func unusedAddresses() model.Pods {
	backends := make(model.Pods, 40)
	v4 := netip.MustParseAddr("192.0.2.0")
	v6 := netip.MustParseAddr("2001:db8::")
	for i := range backends {
		v4 = v4.Next()
		v6 = v6.Next()
		backends[i] = model.Pod{Name: v4.String(), UID: v4.String(), Address: v4, IPv6: v6, Ready: true}
	}
	return backends
}
