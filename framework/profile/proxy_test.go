package profile_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/framework/profile"
)

func TestCapabilitiesFollowTheProxy(t *testing.T) {
	const replaced = "cni: {name: cilium}\nproxyMode: None\n"
	for text, has := range map[string][]profile.Capability{
		"proxyMode: IPVS": {profile.ProxyProcess, profile.ProxyHealthz, profile.KubeProxy},
		replaced:          {},
		replaced + "serviceProxy: {process: agent, daemonSet: cni/agent}":                {profile.ProxyProcess},
		replaced + "serviceProxy: {process: agent, daemonSet: cni/agent, healthz: true}": {profile.ProxyProcess, profile.ProxyHealthz},
	} {
		g := NewWithT(t)
		p, err := load(t, header+text)
		g.Expect(err).NotTo(HaveOccurred())
		found := []profile.Capability{}
		for _, capability := range []profile.Capability{profile.ProxyProcess, profile.ProxyHealthz, profile.KubeProxy} {
			if reason := p.Lacks(capability); reason == "" {
				found = append(found, capability)
			} else {
				g.Expect(reason).To(HavePrefix("needs " + string(capability)))
			}
		}
		g.Expect(found).To(Equal(has), text)
	}
}

func TestADeviationOfOneProxyModeExcusesNoOther(t *testing.T) {
	for mode, entries := range map[string]int{"nftables": 1, "ipvs": 0} {
		p, err := load(t, header+"proxyMode: "+mode)
		NewWithT(t).Expect(p.Deviations("proxy/rules-flushed", atKubernetes("v1.37.2")), err).To(HaveLen(entries), mode)
	}
}

func TestAProfilesOwnKubernetesReplacesTheInheritedOne(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	write(t, dir, "base.yaml", header+"nodeImage: node:1\nkubernetes: 1.36")
	g.Expect(profile.Load(write(t, dir, "top.yaml", "name: top\nextends: base.yaml\nkubernetesBinaries: ."))).To(
		And(HaveField("KubernetesBinaries", dir), HaveField("NodeImage", ""), HaveField("Kubernetes", "")))
}

func TestTheDNSCacheOfOldReleasesExcusesAllButANewName(t *testing.T) {
	for version, limit := range map[string]time.Duration{"1.31": 35 * time.Second, "v1.32.0": 5 * time.Second} {
		p, err := load(t, header+"kubernetes: "+version)
		NewWithT(t).Expect(p.Deadlines(), err).To(And(HaveField("DNS.Limit", limit), HaveField("NewName.Limit", 5*time.Second)), version)
	}
}

func TestOnlyIptablesMayLeakARequestAsAYoungPodReturns(t *testing.T) {
	for mode, leaks := range map[string]bool{"iptables": true, "nftables": false} {
		g := NewWithT(t)
		p, err := load(t, header+"proxyMode: "+mode+"\n")
		g.Expect(err).NotTo(HaveOccurred())
		excused := ContainElement(HaveField("Violations", ConsistOf("unanswered", "left-cluster")))
		if !leaks {
			excused = Not(excused)
		}
		g.Expect(p.Deviations("node/kubelet-restart", atKubernetes("v1.37.2"))).To(excused, mode)
	}
}

func TestAKubeProxyFromAChartIsKubeProxy(t *testing.T) {
	g := NewWithT(t)
	p, err := load(t, header+"kubeProxy: {daemonSet: net/proxy}")
	g.Expect(p.Proxy(), err).To(Equal(profile.ServiceProxy{Process: "kube-proxy", DaemonSet: "net/proxy", Healthz: true}))
	g.Expect(p.Lacks(profile.KubeProxy)).To(BeEmpty())
	g.Expect(p.Deviations("proxy/rules-flushed", atKubernetes("v1.37.2"))).To(HaveLen(1))
}

func TestKubeProxysDeviationsGoByItsOwnVersion(t *testing.T) {
	g := NewWithT(t)
	p, err := load(t, header)
	g.Expect(err).NotTo(HaveOccurred())
	versions := profile.Versions{profile.KubernetesComponent: "v1.31.0", profile.KubeProxyComponent: "v1.33.0"}
	g.Expect(p.Deviations("udp/flow-last-backend", versions)).To(HaveLen(1), "kube-proxy has this from 1.32 on")
	g.Expect(p.Deviations("dns/negative-cache", versions)).To(HaveLen(1), "kubeadm has this until 1.32")
}
