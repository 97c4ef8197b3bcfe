package setup_test

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/report"
	"github.com/netdrill/netdrill/internal/report/setup"
)

func TestAProfileDiffersWithEachFileThatItsKeysName(t *testing.T) {
	g := NewWithT(t)
	describe := func(changed string) report.Setup {
		dir := t.TempDir()
		for name, text := range map[string]string{
			"mine.yaml":   "name: mine\nkindConfig: kind.yaml\nkubernetesBinaries: .\nkubeProxy: {image: proxy.tar}\ncni: {name: cilium, valuesFiles: [values.yaml]}\n",
			"kind.yaml":   "kind: Cluster\napiVersion: kind.x-k8s.io/v1alpha4\nnodes: [{extraMounts: [{hostPath: motd, containerPath: /motd}]}]\n",
			"values.yaml": "", "proxy.tar": "", "motd": "", "kubelet": "",
		} {
			if name == changed {
				text += "featureGates: {Other: true}\n"
			}
			g.Expect(os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600)).To(Succeed())
		}
		p, err := profile.Load(filepath.Join(dir, "mine.yaml"))
		g.Expect(err).NotTo(HaveOccurred())
		described, err := setup.Of(p)
		g.Expect(err).NotTo(HaveOccurred())
		return described
	}
	usual := describe("")
	for file, key := range map[string]string{
		"kind.yaml": "kindConfig", "motd": "kindConfig.extraMounts.control-plane", "values.yaml": "cni.values", "proxy.tar": "kubeProxy.image",
		"kubelet": "kubernetesBinaries",
	} {
		g.Expect(describe(file).Differences(usual)).To(ConsistOf(HavePrefix(key + " is ")))
	}
}
