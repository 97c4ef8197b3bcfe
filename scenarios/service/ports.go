package service

import (
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/netdrill/netdrill/fixtures"
	. "github.com/netdrill/netdrill/framework/harness"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/probe"
)

var _ = It("[service/ports] follows named ports, two protocols on one number, and ports that come and go", func(ctx SpecContext) {
	const number, nodePort = 53, 30030
	env := New(ctx)
	shared := map[string]string{"role": "server"}
	first, second := env.Halves()
	older := env.DeployEverywhere(ctx, fixtures.Workload{Name: "older", Nodes: first, Labels: shared, PortShift: 100})
	newer := env.DeployEverywhere(ctx, fixtures.Workload{Name: "newer", Nodes: second, Labels: shared, PortShift: 200})
	pods := slices.Concat(older.Backends(), newer.Backends())
	Expect(env.ProbeLocally(ctx, pods).Baseline(ctx)).To(Reach(pods))

	tcp := corev1.ServicePort{Name: "tcp", Protocol: corev1.ProtocolTCP, Port: number, TargetPort: intstr.FromString("tcp")}
	udp := corev1.ServicePort{Name: "udp", Protocol: corev1.ProtocolUDP, Port: number, TargetPort: intstr.FromString("udp")}
	tcp.NodePort = env.NodePortNumber(nodePort)
	udp.NodePort = tcp.NodePort
	service := older.Expose(ctx, fixtures.Named("server"), fixtures.SelectingLabels(shared), fixtures.Ports(tcp), env.IfNodePorts(fixtures.NodePort))
	send := func(protocol model.Protocol) Traffic {
		rate := probe.Every(70 * time.Millisecond)
		return env.Probe(ctx, service.ClusterIP(protocol), probe.FromInside(), rate).And(service.ProbeNodePorts(ctx, protocol, rate))
	}
	deadline := env.Deadlines.Programming
	overTCP := send(model.TCP)
	Expect(overTCP.Since(ctx, service.Created)).To(SettleOn(pods).Within(deadline).As("each pod answers at its own number for the name"))

	// Each claim goes on standing, so neither port may be disturbed by what happens to the other.
	added := service.Change(ctx, "adding UDP on the same number", fixtures.Ports(tcp, udp))
	Expect(send(model.UDP).Since(ctx, added)).To(SettleOn(pods).Within(deadline).As("an added port answers"))
	removed := service.Change(ctx, "removing the TCP port", fixtures.Ports(udp))
	Expect(overTCP.Since(ctx, removed)).To(SettleOn(pods).Within(deadline).As("a removed port stops"))
})
