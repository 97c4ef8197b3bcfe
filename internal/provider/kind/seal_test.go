//go:build engine

package kind

import (
	"context"
	"net/netip"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/fixtures/clients"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/probe"
	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/base/cache"
	"github.com/netdrill/netdrill/internal/base/progress"
	"github.com/netdrill/netdrill/internal/provider/docker"
	"github.com/netdrill/netdrill/internal/provider/image"
)

const probesPerStream = 5

// The world is a network namespace of our own, which the host routes to as it would to the internet.
var worldAddresses = []netip.Addr{netip.MustParseAddr("198.18.77.2"), netip.MustParseAddr("2001:db8:77::2")}

func TestSealKeepsPacketsOnTheBridge(t *testing.T) {
	g, ctx := NewWithT(t), t.Context()
	b := unsealedBridge(t)
	world := startWorld(t, b)
	var targets []model.Target
	for _, address := range worldAddresses {
		own := []model.Target{
			{Protocol: model.TCP, Address: address, Port: 7000},
			{Protocol: model.UDP, Address: address, Port: 6000},
			{Protocol: model.UDP, Address: nth(b.subnets[model.FamilyOf(address)], 1), Port: 1}, // the host's own address on our bridge
		}
		g.Expect(outcomes(t, b, own)).To(HaveExactElements(
			HaveEach(history.Answered), HaveEach(history.Answered), ContainElement(history.Refused)), address.String())
		targets = append(targets, own...)
	}
	escaped := packetsSeenBy(t, world)
	g.Expect(escaped).To(BeNumerically(">=", 2*len(worldAddresses)*probesPerStream))

	g.Expect(b.slot.seal().apply(ctx, b.spec.Images.Node)).To(Succeed())
	before := packetsSeenBy(t, world)
	for _, target := range targets {
		// The host limits its ICMP errors to one a second, so the rest time out. None may look like a refusal.
		g.Expect(outcomes(t, b, []model.Target{target})[0]).To(
			And(ContainElement(history.LeftCluster), HaveEach(BeElementOf(history.LeftCluster, history.TimedOut))), target.String())
	}
	g.Expect(packetsSeenBy(t, world)).To(Equal(before))
	t.Logf("%d packets escaped without the seal, and none with it", escaped)

	g.Expect(b.slot.Remove(ctx)).To(Succeed())
	g.Expect(onHost(ctx, b, "nft list tables; ip link")).NotTo(ContainSubstring(b.slot.bridge()))
}

func TestSealLetsOutOnlyThePublishedPortsReplies(t *testing.T) {
	g, ctx := NewWithT(t), t.Context()
	b := unsealedBridge(t)
	world := startWorld(t, b)
	g.Expect(b.slot.seal().apply(ctx, b.spec.Images.Node)).To(Succeed())
	server := b.slot.name + "-server"
	address := nth(b.subnets[model.IPv4], apiBalancer).String()
	g.Expect(docker.RunEach(ctx,
		[]string{
			"create", "--name", server, "--label", clusterLabel + "=" + b.slot.name, "--network", b.slot.name, "--ip", address,
			"--publish", "198.18.77.1:7000:7000", "--entrypoint", clients.Program, b.spec.Images.Node, "serve", "--udp=:6000", "--tcp=:7000",
		},
		[]string{"cp", b.spec.Images.Agent.Program, server + ":" + clients.Program},
		[]string{"start", server},
	)).To(Succeed())

	ask := docker.Exec(world, "timeout", "1", "bash", "-ec", "exec 3<>/dev/tcp/198.18.77.1/7000; echo word >&3; head -1 <&3")
	g.Eventually(func() (string, error) { return ask.Output(ctx) }, "5s").Should(ContainSubstring("word"))

	// A request crosses the bridge from an address that the server has no route for, as a pod's does once a route is lost.
	before := packetsSeenBy(t, world)
	g.Expect(b.cluster.Outside.Run(ctx, "bash", "-ec",
		`ip address add "$0" dev lo; ip route add "$1" dev eth0 src "$0"; echo word > "/dev/udp/$1/6000"`,
		worldAddresses[0].String(), address)).Error().NotTo(HaveOccurred())
	g.Eventually(func() (string, error) { return onHost(ctx, b, `nft list chain inet "$0" stop`, b.slot.bridge()) }, "5s").
		Should(MatchRegexp(`ipv4 counter packets [1-9]`), "the seal must have stopped the answer")
	g.Expect(packetsSeenBy(t, world)).To(Equal(before))
}

// The bridge stays unsealed, which stands for an engine that asks from the host's network.
func TestSealLetsANodeLookUpOnlyTheClustersHosts(t *testing.T) {
	g, ctx := NewWithT(t), t.Context()
	b := unsealedBridge(t)
	world := startWorld(t, b)
	node := b.slot.name + "-asker"
	g.Expect(docker.Docker("run", "--detach", "--name", node, "--label", clusterLabel+"="+b.slot.name, "--network", b.slot.name,
		"--dns", worldAddresses[0].String(), "--dns-search", ".", "--cap-add", "NET_ADMIN",
		"--entrypoint", "sleep", b.spec.Images.Node, "infinity").Run(ctx)).To(Succeed())
	known := b.cluster.Outside
	escapes := func(name, options string) bool {
		before := packetsSeenBy(t, world)
		g.Expect(docker.Exec(node, "env", "RES_OPTIONS=timeout:1 attempts:1 "+options, "getent", "ahostsv4", name).Run(ctx)).NotTo(Succeed())
		return packetsSeenBy(t, world) > before
	}
	others := map[string]string{"elsewhere.test": "", known.Hostname + ".test": "", known.Hostname + "x": "", "over-tcp.test": "use-vc"}
	for name, options := range others {
		g.Expect(escapes(name, options)).To(BeTrue(), name)
	}

	g.Expect(docker.Exec(node, "nft", resolverFilter([]string{known.Hostname})).Run(ctx)).To(Succeed())
	for name, options := range others {
		g.Expect(escapes(name, options)).To(BeFalse(), name)
	}
	g.Expect(docker.Exec(node, "getent", "ahostsv4", known.Hostname).Output(ctx)).To(HavePrefix(known.Address.String()))
}

// unsealedBridge makes a cluster's network as a run does, with only the outside host on it.
func unsealedBridge(t *testing.T) *boot {
	t.Helper()
	g, ctx, log := NewWithT(t), t.Context(), progress.New(t.Output())
	store, err := cache.Open()
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(docker.Ensure(ctx, log, store)).To(Succeed())
	builder := image.Builder{Store: store, Log: log}
	choice, err := image.Choose(profile.Profile{}, "1.37", string(image.Auto))
	g.Expect(err).NotTo(HaveOccurred())
	choice, err = builder.Settle(ctx, choice)
	g.Expect(err).NotTo(HaveOccurred())
	images, err := builder.Provide(ctx, choice, profile.CNI{})
	g.Expect(err).NotTo(HaveOccurred())

	slot, err := Acquire(t.Context(), store, t.Name(), "")
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() {
		g.Expect(slot.Remove(context.WithoutCancel(ctx))).To(Succeed())
		slot.Release()
	})
	g.Expect(slot.Remove(ctx)).To(Succeed())
	spec := Spec{Profile: profile.Profile{IPFamily: profile.Dual}, Images: images}
	b := &boot{slot: slot, spec: spec, cluster: slot.describe(spec)}
	b.cluster.Nodes = nil // none boots, so the outside host has none to route to
	g.Expect(b.layBridge(ctx)).To(Succeed())
	g.Expect(b.startOutside(ctx)).To(Succeed())
	return b
}

func startWorld(t *testing.T, b *boot) string {
	t.Helper()
	g, ctx, world := NewWithT(t), t.Context(), b.slot.name+"-world"
	g.Expect(docker.Docker("create", "--name", world, "--label", clusterLabel+"="+b.slot.name, "--network", "none", "--cap-add", "NET_ADMIN",
		"--sysctl", "net.ipv6.conf.default.disable_ipv6=0", "--sysctl", "net.ipv6.conf.default.accept_dad=0",
		"--entrypoint", clients.Program, b.spec.Images.Node, "serve", "--tcp=:7000", "--udp=:6000").Run(ctx)).To(Succeed())
	g.Expect(docker.Docker("cp", b.spec.Images.Agent.Program, world+":"+clients.Program).Run(ctx)).To(Succeed())
	g.Expect(docker.Docker("start", world).Run(ctx)).To(Succeed())
	pid, err := docker.Docker("inspect", "--format", "{{.State.Pid}}", world).Output(ctx)
	g.Expect(err).NotTo(HaveOccurred())

	// The pair of devices, and the route with it, goes away with the world's namespace.
	routes, err := onHost(ctx, b, `ip link add netdrillworld type veth peer name eth0 netns "$0"
		sysctl --quiet net.ipv6.conf.netdrillworld.accept_dad=0
		ip address add 198.18.77.1/30 dev netdrillworld; ip address add 2001:db8:77::1/126 dev netdrillworld; ip link set netdrillworld up
		nsenter --target "$0" --net sh -ec 'ip address add 198.18.77.2/30 dev eth0; ip address add 2001:db8:77::2/126 dev eth0
			ip link set eth0 up; ip route add ::/0 via 2001:db8:77::1'
		ip route get 198.18.77.2; ip route get 2001:db8:77::2`, pid)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(strings.Count(routes, "dev netdrillworld")).To(Equal(len(worldAddresses)), "no probe may be sent unless it leads to our own namespace")
	g.Expect(docker.Exec(world, "nft", "add table inet seen; add chain inet seen arrivals { type filter hook prerouting priority 0; }; "+
		"add rule inet seen arrivals meta l4proto { tcp, udp } counter").Run(ctx)).To(Succeed())
	return world
}

func onHost(ctx context.Context, b *boot, script string, args ...string) (string, error) {
	return docker.Docker(append([]string{
		"run", "--rm", "--name", b.slot.name + "-host", "--privileged", "--network", "host", "--pid", "host",
		"--entrypoint", "sh", b.spec.Images.Node, "-ec", script,
	}, args...)...).Output(ctx)
}

func packetsSeenBy(t *testing.T, world string) int {
	t.Helper()
	g := NewWithT(t)
	rules, err := docker.Exec(world, "nft", "list table inet seen").Output(t.Context())
	g.Expect(err).NotTo(HaveOccurred())
	packets, err := strconv.Atoi(regexp.MustCompile(`packets (\d+)`).FindStringSubmatch(rules)[1])
	g.Expect(err).NotTo(HaveOccurred())
	return packets
}

// outcomes sends a few probes to each target.
func outcomes(t *testing.T, b *boot, targets []model.Target) [][]history.Outcome {
	t.Helper()
	g, recorder := NewWithT(t), history.NewRecorder(t.Name(), 0)
	prober := probe.New(b.cluster, recorder)
	defer prober.Close()
	g.Expect(prober.Start(t.Context(), targets, probe.FromOutside(), probe.Every(400*time.Millisecond))).To(HaveLen(len(targets)))

	found := make([][]history.Outcome, len(targets))
	for i := range targets {
		samples := func() []history.Sample { return recorder.Snapshot().Streams[i].Samples }
		g.Eventually(func() int { return len(samples()) }, "10s", "100ms").Should(BeNumerically(">=", probesPerStream))
		for _, sample := range samples() {
			found[i] = append(found[i], sample.Outcome)
		}
	}
	return found
}
