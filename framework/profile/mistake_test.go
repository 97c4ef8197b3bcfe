package profile_test

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/framework/profile"
)

func TestMistakesAreNamedWithTheirLines(t *testing.T) {
	const deviation = "knownDeviations:\n- scenario: a/b\n  claim: c\n  link: https://example.com\n"
	for _, test := range []struct{ text, complaint string }{
		{"nodeSetpu: []", `3: unknown key "nodeSetpu"; did you mean "nodeSetup"?`},
		{"timings:\n  syncperiod: 1s", `4: unknown key "syncperiod"; did you mean "syncPeriod"?`},
		{"timings: {syncPeriod: 5}", "3: timings.syncPeriod must be a duration with its unit"},
		{"timings:\n  syncPeriod: -5s", "4: timings.syncPeriod must be positive"},
		{"timings:\n  nodeMonitorGrace: 1s", "4: timings.nodeMonitorGrace 1s must exceed the heartbeat"},
		{"timings:\n  syncPeriod: 6s\n  nodeLease: 1m", "5: timings.nodeMonitorGrace 10s must exceed the heartbeat, 15s"},
		{"timings: {toleration: 1500ms}", "3: timings.toleration must be whole seconds"},
		{"nodes: {workers: 2.5}", "3: nodes.workers must be a whole number"},
		{"nodes: {workers: 1}", "3: nodes.workers must be from 2 to"},
		{"kubernetes: latest", `3: "latest" is not a version`},
		{"proxyMode: nftable", `3: unknown proxyMode "nftable"; did you mean "nftables"?`},
		{"proxyMode: none", "3: with proxyMode none, nothing would serve Services: flannel needs kube-proxy"},
		{"serviceProxy: {process: a-name-that-is-too-long}", `3: serviceProxy.process "a-name-that-is-too-long" must be`},
		{"serviceProxy:\n  process: agent\n  daemonSet: agent", `5: serviceProxy.daemonSet "agent" must be written namespace/name`},
		{"ipFamily: dual", "3: the built-in flannel is set up for IPv4 only"},
		{"ipFamily: duel", `3: unknown ipFamily "duel"; did you mean "dual"?`},
		{"kubernetesBinaries: nowhere", "3: kubernetesBinaries: stat "},
		{"kubernetesBinaries: .\nnodeImage: node:1", "4: a node image has its own Kubernetes"},
		{"nodeImage: --privileged", `3: "--privileged" is not an image's name`},
		{"cni: flannel", "3: cni must be keys and values"},
		{"cni: {name: flanel}", `3: unknown cni.name "flanel"; did you mean "flannel"?`},
		{"cni:\n  manifests:\n  - mine.yaml\n  - other.yaml", "6: cni.manifests: stat "},
		{"cni: {manifests: [[a]]}", "3: each item of cni.manifests must be text"},
		{"cni: {chart: 'oci://example.com/chart'}", "3: cni.chart must be on this machine"},
		{"cni: {values: {mtu: 1400}}", "3: cni.values are for a Helm chart"},
		{"cni: {images: [--help]}", `3: "--help" is not an image's name`},
		{"cni: {images: ['cni@sha256:00']}", `3: name the image "cni@sha256:00" by a tag`},
		{"nodeSetup:\n- run: date\n  nodes:\n  - worker3", `6: unknown nodeSetup.nodes "worker3"`},
		{"nodeSetup:\n- nodes: [all]", "4: a nodeSetup item needs both nodes and run"},
		{"nodeSetup:\n-\n- nodes: [all]", "4: nodeSetup has an empty item"},
		{"kubeadmPatches:\n- 'kind: KubeletConfig'", `4: unknown kubeadmPatches.kind "KubeletConfig"`},
		{deviation, "4: a known deviation needs a scenario, a claim, violations, a link and since"},
		{"knownDeviations:\n- scenario: a/b\n  claim: c\n  link: JIRA-123\n  violations: [stranger]\n  since: 1.30", `6: link "JIRA-123" must be a web address`},
		{deviation + "  violations: [stale]\n  since: 1.30", `7: unknown knownDeviations.violations "stale"`},
		{deviation + "  violations: [stranger]\n  since: old", `8: "old" is not a version`},
	} {
		_, err := load(t, header+test.text)
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring("mine.yaml:" + test.complaint)))
	}
}

func TestFilesThatAreNoProfileAreRefused(t *testing.T) {
	bomb := "cni:\n  values:\n    a0: &a0 [x, x]\n"
	for i := range 60 {
		bomb += fmt.Sprintf("    a%[1]d: &a%[1]d [*a%[2]d, *a%[2]d]\n", i+1, i)
	}
	for _, test := range []struct{ text, complaint string }{
		{header + "name: twice", "already defined"},
		{header + "---\nname: second", "one YAML document"},
		{header + "#" + strings.Repeat("x", 1<<20), "larger than 1 MiB"},
		{header + bomb, "with its aliases written out"},
		{header + "kubeadmPatches: &self [*self]", "with its aliases written out"},
		{header + "kubeadmPatches: [&long " + strings.Repeat("x", 1<<19) + ", *long, *long]", "with its aliases written out"},
		{"name: ../up\nextends: flannel-iptables", `mine.yaml:1: name "../up" must be up to 63 letters`},
		{"name: mine\nextends: flannel-iptable", `mine.yaml:2: extends: unknown profile "flannel-iptable"`},
		{"name: mine\nextends: mine.yaml", "in a circle"},
		{"extends: flannel-iptables", "needs a name"},
		{"- a list", "mine.yaml:1: the profile must be keys and values"},
		{"", "is empty"},
	} {
		_, err := load(t, test.text)
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring(test.complaint)))
	}
}

func TestAMistakeIsPlacedInTheFileThatMadeIt(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	write(t, dir, "base.yaml", header+"nodes: {workers: 3}\nnodeSetup: [{nodes: [worker3], run: date}]")
	for own, complaint := range map[string]string{
		"nodes: {workers: 2}\nnodeSetup: [{nodes: [all], run: date}]": `base.yaml:4: unknown nodeSetup.nodes "worker3"`,
		"nodeSetup: [{nodes: [worker4], run: date}]":                  `top.yaml:3: unknown nodeSetup.nodes "worker4"`,
	} {
		_, err := profile.Load(write(t, dir, "top.yaml", "name: top\nextends: base.yaml\n"+own))
		g.Expect(err).To(MatchError(ContainSubstring(complaint)))
	}
	_, err := profile.Load(profile.Default, "proxy/rules-flush")
	g.Expect(err).To(MatchError(MatchRegexp(`^flannel-iptables:\d+: unknown knownDeviations.scenario "proxy/rules-flushed"; did you mean`)))
}
