package profile_test

import (
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/profile"
)

const (
	kindHeader = "kind: Cluster\napiVersion: kind.x-k8s.io/v1alpha4\n"
	threeNodes = "nodes: [{role: control-plane}, {role: worker}, {role: worker}]\n"
)

func loadKind(t *testing.T, dir, config, own string) (profile.Profile, error) {
	t.Helper()
	write(t, dir, "kind.yaml", kindHeader+config)
	return profile.Load(write(t, dir, "mine.yaml", "name: mine\nkindConfig: kind.yaml\n"+own))
}

// patch is a config's list of merge patches, with one in it, on the config's line 3.
func patch(text string) string { return "kubeadmConfigPatches: ['" + text + "']\n" }

func TestAKindConfigShapesTheCluster(t *testing.T) {
	g := NewWithT(t)
	p, err := loadKind(t, t.TempDir(), `featureGates: {Some: true}
networking: {disableDefaultCNI: true, ipFamily: dual, kubeProxyMode: nftables, podSubnet: "192.168.0.0/16,fd01::/48", serviceSubnet: 10.245.0.0/16}
nodes: [{image: "kindest/node:v1.33.4@sha256:abc"}, {role: worker}, {role: worker, labels: {tier: edge}}, {role: worker}]
`, "cni: {name: ptp}")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(p).To(And(HaveField("Kubernetes", "v1.33.4"), HaveField("NodeImage", ""), HaveField("ProxyMode", "nftables"), HaveField("IPFamily", "dual")))
	g.Expect(p.Nodes).To(Equal(profile.Nodes{ControlPlanes: 1, Workers: 3}))
	g.Expect([]string{
		p.PodSubnet(model.IPv4).String(), p.PodSubnet(model.IPv6).String(), p.ServiceSubnet(model.IPv4).String(), p.ServiceSubnet(model.IPv6).String(),
	}).To(Equal([]string{"192.168.0.0/16", "fd01::/48", "10.245.0.0/16", "fd00:10:96::/112"}))
	g.Expect(p.Kind.Nodes["worker2"].Labels).To(HaveKeyWithValue("tier", "edge"))
	g.Expect(p.Kind.FeatureGates).To(HaveKeyWithValue("Some", true))
	g.Expect(p.Overrides()).To(BeEmpty())
}

func TestDeadlinesFollowAKindConfigsPatches(t *testing.T) {
	g := NewWithT(t)
	p, err := loadKind(t, t.TempDir(), `kubeadmConfigPatches:
  - |
    kind: KubeProxyConfiguration
    mode: ipvs
    ipvs: {minSyncPeriod: 3s, scheduler: lc}
    iptables: {minSyncPeriod: 4s}
    ---
    kind: ClusterConfiguration
    apiServer: {extraArgs: {default-unreachable-toleration-seconds: "30"}}
nodes:
  - kubeadmConfigPatches:
      - |
        kind: ClusterConfiguration
        controllerManager: {extraArgs: [{name: node-monitor-grace-period, value: 40s}, {name: v, value: "4"}]}
  - {role: worker, kubeadmConfigPatches: ["{kind: KubeletConfiguration, nodeLeaseDurationSeconds: 100}"]}
`, "")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(p.ProxyMode).To(Equal(profile.IPVS))
	g.Expect(p.Timings).To(And(HaveField("Toleration", 30*time.Second), HaveField("NodeLease", 8*time.Second)))
	g.Expect(p.Deadlines()).To(And(HaveField("Programming.Limit", 9*time.Second), HaveField("NodeLoss.Limit", 50*time.Second)))
	g.Expect(p.Kind.Patches.Merge[0]).To(And(ContainSubstring("scheduler: lc"), Not(ContainSubstring("minSyncPeriod"))))
	g.Expect(p.Kind.Nodes["control-plane"].Patches.Merge).To(ConsistOf(And(ContainSubstring("name: v"), Not(ContainSubstring("grace")))))
}

func TestAProfileHasTheLastWordOverItsKindConfig(t *testing.T) {
	g := NewWithT(t)
	p, err := loadKind(t, t.TempDir(), "networking: {disableDefaultCNI: true, kubeProxyMode: ipvs}\n"+
		patch("{kind: KubeProxyConfiguration, ipvs: {syncPeriod: 9s}, nftables: {syncPeriod: 7s}}"), "proxyMode: nftables")
	g.Expect(p, err).To(And(HaveField("ProxyMode", "nftables"), HaveField("Timings.SyncPeriod", 7*time.Second)))
	g.Expect(p.Overrides()).To(ConsistOf(HaveSuffix("kind.yaml:3: proxyMode is nftables and not ipvs, as the profile has the last word")))

	p, err = loadKind(t, t.TempDir(), "networking: {disableDefaultCNI: true}", "cni: {name: kindnet}")
	g.Expect(p.Overrides(), err).To(ConsistOf(ContainSubstring("disableDefaultCNI is false and not true")))
}

func TestEachOverrideOfAKindConfigIsSaid(t *testing.T) {
	for config, said := range map[string]string{
		"name: dev": "name is left out",
		"networking: {apiServerAddress: 0.0.0.0}":                                  "apiServerAddress is 127.0.0.1",
		"networking: {apiServerPort: 6443}":                                        "apiServerPort is a free one",
		"networking: {disableDefaultCNI: false}":                                   "cni.name is flannel and not kindnet",
		"nodes: [{}]":                                                              "there are 2 workers and not 0",
		"nodes: [{}, {}]":                                                          "there are 3 control planes and not 2",
		"nodes: [{image: 'kindest/node:v1.27.0'}]":                                 "Kubernetes is the profile's and not v1.27.0",
		"nodes: [{extraPortMappings: [{containerPort: 80, hostPort: 80}]}]":        "extraPortMappings are left out",
		"containerdConfigPatches: ['base_runtime_spec = \"\"']":                    "this patch is left out",
		patch("{kind: ClusterConfiguration, networking: {dnsDomain: corp.local}}"): "networking.dnsDomain is left out",
		patch("{kind: KubeProxyConfiguration, conntrack: {maxPerCore: 32768}}"):    "conntrack.maxPerCore is left out",
		patch("{kind: InitConfiguration, apiVersion: kubeadm.k8s.io/v1beta3}"):     "kind passes over this patch, which is for kubeadm.k8s.io/v1beta3",
	} {
		g := NewWithT(t)
		p, err := loadKind(t, t.TempDir(), config, "")
		g.Expect(p.Overrides(), err).To(ContainElement(ContainSubstring("kind.yaml:3: "+said)), config)
		g.Expect(p.Kind.Containerd).To(BeEmpty())
		g.Expect(strings.Join(p.Kind.Patches.Merge, "")).NotTo(Or(ContainSubstring("corp.local"), ContainSubstring("32768")))
	}
}

func TestMistakesInAKindConfigAreNamedAtTheirLine(t *testing.T) {
	jsonPatch := func(operation string) string {
		return "kubeadmConfigPatchesJSON6902: [{kind: ClusterConfiguration, patch: '[" + operation + "]'}]"
	}
	for config, complaint := range map[string]string{
		"networkin: {}":                                                         `unknown key "networkin"; did you mean "networking"?`,
		"networking: {ipFamily: ipv6}":                                          "the built-in flannel is set up for IPv4 only",
		"networking: {kubeProxyMode: none}":                                     "with proxyMode none, nothing would serve Services",
		"networking: {podSubnet: 10.244.0.0}":                                   `podSubnet: "10.244.0.0" is not a subnet`,
		"networking: {podSubnet: 10.0.0.0/8}":                                   "the pods' subnet 10.0.0.0/8 overlaps",
		"nodes: [{role: master}]":                                               "role must be control-plane or worker",
		patch("{kind: KubeProxyConfiguration, iptables: {minSyncPeriod: 10s}}"): "timings.minSyncPeriod 10s may not exceed",
		jsonPatch("{op: add, path: /controllerManager/extraArgs/node-monitor-period, value: 9s}"):        "this JSON patch may change",
		jsonPatch("{op: add, path: /controllerManager/extraArgs/-, value: {name: node-monitor-period}}"): "this JSON patch may change",
		jsonPatch("{op: remove, path: /controllerManager}"):                                              "this JSON patch may change",
	} {
		_, err := loadKind(t, t.TempDir(), config, "")
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring("kind.yaml:3: "+complaint)), config)
	}
	p, err := loadKind(t, t.TempDir(), jsonPatch("{op: add, path: /apiServer/certSANs/-, value: docker}, {op: add, path: /apiServer/extraArgs/-, value: {name: v}}"), "")
	NewWithT(t).Expect(p.Kind.Patches.JSON, err).To(HaveLen(1))
}

func TestOnlyOrdinaryFilesOfAMountReachANode(t *testing.T) {
	g := NewWithT(t)
	dir, err := filepath.EvalSymlinks(t.TempDir())
	g.Expect(err).NotTo(HaveOccurred())
	t.Chdir(dir) // a socket's path must be short
	g.Expect(os.Mkdir("certs", 0o700)).To(Succeed())
	file := write(t, dir, "certs/hosts.toml", "")
	socket, err := new(net.ListenConfig).Listen(t.Context(), "unix", "certs/mock.sock")
	g.Expect(err).NotTo(HaveOccurred())
	defer socket.Close()

	p, err := loadKind(t, dir, `networking: {disableDefaultCNI: true}
nodes:
  - extraMounts:
      - {hostPath: certs, containerPath: /etc/containerd/certs.d, propagation: Bidirectional}
      - {hostPath: certs/mock.sock, containerPath: /run/mock.sock}
      - {hostPath: certs, containerPath: /proc/sys}
      - {hostPath: certs/hosts.toml, containerPath: /etc/containerd/cri-base.json}
      - {hostPath: missing, containerPath: /data}
  - role: worker
  - role: worker
`, "")
	g.Expect(p.Kind.Nodes["control-plane"].Files, err).To(ConsistOf(profile.NodeFile{Source: file, Target: "/etc/containerd/certs.d/hosts.toml"}))
	leftOut := ContainSubstring("is left out")
	g.Expect(p.Overrides()).To(HaveExactElements(ContainSubstring("is a copy"), leftOut, leftOut, leftOut, leftOut))
}

func TestAKindConfigStaysWithTheProfileThatNamesIt(t *testing.T) {
	g, below := NewWithT(t), t.TempDir()
	g.Expect(loadKind(t, below, threeNodes+"networking: {podSubnet: 10.32.0.0/16}", "")).Error().NotTo(HaveOccurred())
	p, err := load(t, "name: top\nextends: "+filepath.Join(below, "mine.yaml"))
	g.Expect(p.KindConfig, err).To(Equal(filepath.Join(below, "kind.yaml")))
	g.Expect(p.PodSubnet(model.IPv4).String()).To(Equal("10.32.0.0/16"))
}
