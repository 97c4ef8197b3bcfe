package kind

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/kind/pkg/apis/config/v1alpha4"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/drill/drilltest"
	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/provider"
	"github.com/netdrill/netdrill/internal/provider/cni"
)

const ownProxy = "../../../examples/own-proxy.yaml"

func TestAKindConfigReachesKindWithoutOpeningTheHost(t *testing.T) {
	g := NewWithT(t)
	config, patches := configOf(g, "../../../examples/own-kind-config.yaml", "v1.37.0")
	g.Expect(config.Name).To(Equal("netdrill-test"))
	g.Expect(config.Networking).To(And(HaveField("PodSubnet", "10.32.0.0/16"), HaveField("KubeProxyMode", v1alpha4.NFTablesProxyMode)))
	g.Expect(patches).To(And(ContainSubstring("maxPods: 200"), ContainSubstring("nftables: {minSyncPeriod: 2s")))
	g.Expect(config.Nodes[1].Labels).To(HaveKeyWithValue("tier", "edge"))
	g.Expect(config.Nodes).To(HaveEach(And(HaveField("ExtraMounts", BeEmpty()), HaveField("ExtraPortMappings", BeEmpty()))))
}

func TestAChartsKubeProxyReplacesKubeadms(t *testing.T) {
	g := NewWithT(t)
	config, _ := configOf(g, ownProxy, "v1.37.0")
	g.Expect(config.Networking.KubeProxyMode).To(BeEquivalentTo(profile.NoKubeProxy))

	p, err := profile.Load(ownProxy)
	g.Expect(err).NotTo(HaveOccurred())
	p.Kubernetes = "v1.37.0"
	g.Expect(renderCNI(p, cni.BuiltIn{Image: "cni"})).To(And(
		HavePrefix(`[{"apiVersion":"v1","kind":"Namespace","metadata":{"name":"networking"}}`),
		ContainSubstring(`"name":"proxy","namespace":"networking"`), ContainSubstring("kube-proxy:v1.37.0"), ContainSubstring("syncPeriod: 5s")))
	p.KubeProxy.DaemonSet = "networking/proxi"
	g.Expect(renderCNI(p, cni.BuiltIn{Image: "cni"})).Error().To(MatchError(ContainSubstring(`did you mean "networking/proxy"?`)))
}

func TestAKeptClusterIsNotReusedOnceANodesFileHasChanged(t *testing.T) {
	g := NewWithT(t)
	file := filepath.Join(t.TempDir(), "motd")
	p := profile.Profile{Kind: profile.Kind{Nodes: map[string]profile.KindNode{"worker": {Files: []profile.NodeFile{{Source: file, Target: "/motd"}}}}}}
	fingerprint := func(content string) string {
		g.Expect(os.WriteFile(file, []byte(content), 0o600)).To(Succeed())
		files, err := digestNodeFiles(p)
		g.Expect(err).NotTo(HaveOccurred())
		return Spec{Profile: p, NodeFiles: files}.fingerprint()
	}
	g.Expect(fingerprint("one")).To(And(Equal(fingerprint("one")), Not(Equal(fingerprint("two")))))
}

func TestOnlyAStampedKubeProxyHasARelease(t *testing.T) {
	for reported, release := range map[string]string{"v1.33.2": "v1.33.2", "v0.0.0-master": ""} {
		metrics, err := cluster.ParseMetrics(`kubernetes_build_info{compiler="gc",git_version="` + reported + `"} 1`)
		NewWithT(t).Expect(releaseOf(metrics), err).To(Equal(release))
	}
}

func TestAnInterruptedBootLeavesEvidenceUnlessTheEngineIsLost(t *testing.T) {
	for cause, leaves := range map[error]bool{context.Canceled: true, provider.LostError{Cause: errors.New("gone")}: false} {
		g := NewWithT(t)
		c, err := drilltest.New()
		g.Expect(err).NotTo(HaveOccurred())
		ctx, interrupt := context.WithCancelCause(t.Context())
		interrupt(cause)
		saved := &bootEvidence{dir: t.TempDir()}
		saved.collect(ctx, c.Cluster)
		_, err = os.Stat(filepath.Join(saved.dir, drilltest.Worker, "system-pods.log"))
		g.Expect(err == nil).To(Equal(leaves))
	}
}
