package cli_test

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
)

func TestValidateNeedsNoEngine(t *testing.T) {
	g := NewWithT(t)
	t.Setenv("PATH", t.TempDir())
	status, stdout, stderr := execute("validate",
		"cilium-ebpf", "../../examples/own-proxy.yaml", "../../examples/own-kind-config.yaml", "../../examples/scripts/lost-node.yaml")
	g.Expect(stderr).To(BeEmpty())
	g.Expect(status).To(Equal(0))
	g.Expect(stdout).To(And(
		ContainSubstring("own-proxy.yaml: a valid profile"), ContainSubstring("extraPortMappings are left out"),
		ContainSubstring("lost-node.yaml: a valid script for flannel-iptables")))
}

func TestValidateNamesTheMistakeInEveryFile(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	args := []string{"validate"}
	for name, text := range map[string]string{
		"profile.yaml": "name: mine\nextends: flannel-iptables\nproxymode: ipvs",
		"proxy.yaml":   "name: mine\nextends: flannel-iptables\nkubeProxy: {daemonSet: net/proxy}",
		"script.yaml":  "version: 1\nsteps: []",
		"kind.yaml":    "kind: Cluster\napiVersion: kind.x-k8s.io/v1alpha4",
	} {
		args = append(args, filepath.Join(dir, name))
		g.Expect(os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600)).To(Succeed())
	}
	status, stdout, stderr := execute(append(args, "flannel-iptables")...)
	g.Expect(status).To(Equal(2))
	g.Expect(stdout).To(HavePrefix("flannel-iptables: a valid profile"))
	g.Expect(stderr).To(And(
		ContainSubstring(`profile.yaml:3: unknown key "proxymode"`), ContainSubstring("proxy.yaml: kubeProxy.daemonSet is net/proxy, and no"),
		ContainSubstring("script.yaml:1: a script needs steps"), ContainSubstring("kind.yaml is a kind config")))
}
