package script_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/script"
)

func defaultProfile(tb testing.TB) profile.Profile {
	tb.Helper()
	p, err := profile.Load(profile.Default)
	NewWithT(tb).Expect(err).NotTo(HaveOccurred())
	return p
}

func parse(t *testing.T, text string) (script.Script, error) {
	t.Helper()
	return script.Parse("s.yaml", []byte(strings.TrimPrefix(text, "\n")), defaultProfile(t))
}

func shipped(tb testing.TB) []string {
	tb.Helper()
	files, _ := filepath.Glob("../../examples/scripts/*.yaml")
	NewWithT(tb).Expect(files).NotTo(BeEmpty())
	found, _ := filepath.Glob("../../selftest/findings/*.yaml")
	return append(files, found...)
}

func TestTheShippedScriptsAreValid(t *testing.T) {
	for _, file := range shipped(t) {
		NewWithT(t).Expect(script.Load(file, defaultProfile(t))).Error().NotTo(HaveOccurred())
	}
}

func TestVersion1IsStillRead(t *testing.T) {
	g := NewWithT(t)
	s, err := script.Load("testdata/version-1.yaml", defaultProfile(t))
	g.Expect(err).NotTo(HaveOccurred())
	var steps []string
	for _, step := range s.Steps {
		steps = append(steps, step.String())
	}
	g.Expect(steps).To(HaveExactElements(
		"applying the namespace shop", "starting shop/web-0, starting shop/web-1",
		"making shop/web-0 ready, making shop/web-1 ready, applying the Service db, and 1 more",
		"applying the Service db", "making shop/web-0 unready", "terminating shop/web-0", "removing shop/web-0",
		"injecting reuse-address of shop/web-0", "removing shop/web-1, starting shop/web-0",
		"injecting freeze-proxy on worker", "healing freeze-proxy on worker",
		"deleting the EndpointSlice db", "deleting the Service db", "deleting the namespace shop",
	))
	world, err := s.After(4, defaultProfile(t))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(world.Traits(script.Ref{Name: "db"})).To(ConsistOf("type LoadBalancer", "loadBalancerSourceRanges", "hand-written slice", "endpoint without nodeName"))
}

const service = `
apiVersion: v1
kind: Service
metadata: {name: web}
spec:
  selector: {app: web}
  ports:
    - {port: 80, targetPort: 81}
`

const steps = `
steps:
  - start: {name: web}
  - apply: {apiVersion: v1, kind: Service, metadata: {name: web}, spec: {ports: [{port: 80}]}}
`

func TestMistakesHaveTheirLines(t *testing.T) {
	edited := func(old, replacement string) string { return strings.Replace(service, old, replacement, 1) }
	for text, want := range map[string]string{
		"":                                    "s.yaml: the file is empty",
		"steps: [":                            "s.yaml:1: did not find expected node content",
		"- start: {name: web}":                "s.yaml:1: a script must be keys and values",
		"```yaml" + service + "```":           "s.yaml:1: a Markdown fence is not YAML",
		"step: []":                            `s.yaml:1: unknown key "step"; did you mean "steps"?`,
		"steps: []":                           "s.yaml:1: a script needs steps",
		"steps: [{start: {name: web}}]":       "s.yaml: it has no Service",
		"a: &a [*a]":                          "with its aliases written out",
		steps + "version: 2":                  "s.yaml:4: its format is version 2",
		steps + "---\n" + service:             "s.yaml:6: a script is one YAML document",
		steps + "  - stat: web":               `s.yaml:4: unknown step "stat"; did you mean "start"?`,
		steps + "  - {ready: web, remove: a}": "s.yaml:4: a step has one key",
		steps + "  - unready: web-1":          `s.yaml:4: there is no backend "web-1" at this step; did you mean "web-0"?`,
		steps + "  - start: {name: web}":      "s.yaml:4: web is already started",
		steps + "  - start: {name: Web}":      "s.yaml:4: metadata.name: Invalid value",
		steps + "  - start: {name: a, nodes: [workr]}":                                                        `s.yaml:4: flannel-iptables has no node "workr"; did you mean "worker"?`,
		steps + "  - start: {name: a, replicas: 1.5}":                                                         "s.yaml:4: replicas must be a whole number",
		steps + "  - scale: {name: web, replicas: 999999999}":                                                 "s.yaml:4: a script may have at most 120 backends",
		steps + "  - terminate: web\n  - fail: web":                                                           "s.yaml:5: web-0 is terminating",
		steps + "  - inject: {fault: freeze-proxi, node: worker}":                                             `s.yaml:4: unknown fault "freeze-proxi"; did you mean "freeze-proxy"?`,
		steps + "  - inject: {fault: kill-node, node: control-plane}":                                         "s.yaml:4: kill-node is only for workers",
		steps + "  - inject: {fault: kill-node, node: worker}\n  - ready: web":                                "s.yaml:5: no backend can start or change on worker until kill-node is healed",
		steps + "  - heal: {fault: kill-node, node: worker}":                                                  "s.yaml:4: kill-node on worker is not held",
		steps + "  - delete: {kind: Service, metadata: {name: wbe}}":                                          `s.yaml:4: there is no Service "wbe"`,
		steps + "  - delete: {kind: Namespace, metadata: {name: default}}":                                    "s.yaml:4: the default namespace cannot be deleted",
		steps + "  - delete: {kind: Namespace, metadata: {name: kube-system}}":                                `s.yaml:4: there is no namespace "kube-system"`,
		steps + "  - patch:\n      kind: Service\n      metadata: {name: web}\n      spec: {clusterIP: None}": "s.yaml:7: spec.clusterIP",
		steps + "  - fail: web\n  - ready: web":                                                               "s.yaml:5: web-0 has failed",
		steps + "  - wait: 30":                                                                                "s.yaml:4: wait takes a time with its unit",
		steps + "  - wait: 2h":                                                                                "s.yaml:4: a wait must be more than 0 and at most 30m",
		steps + "  - run: {node: worker}":                                                                     "s.yaml:4: run needs a node and a command",
		steps + "  - label: {labels: {a: b}}":                                                                 "s.yaml:4: label takes labels, and either a node or a backend",
		steps + "  - label: {backend: web, labels: {a: b c}}":                                                 "s.yaml:4: metadata.labels: Invalid value",
		steps + "  - label: {node: worker, labels: {kubernetes.io/os: x}}":                                    "s.yaml:4: the label kubernetes.io/os cannot change",
		steps + "  - delete: {kind: Deployment, metadata: {name: web}}":                                       `s.yaml:4: there is no Deployment "web"`,
		edited("targetPort", "targetport"):                                                                    `s.yaml:7: unknown key "targetport"; did you mean "targetPort"?`,
		edited("80", "65536"):                                                                                 "s.yaml:7: spec.ports[0].port: Invalid value: 65536",
		edited("80", "http"):                                                                                  "s.yaml:7: spec.ports.port must be a whole number",
		edited("81", "[81]"):                                                                                  "s.yaml:7: spec.ports.targetPort cannot have that value",
		edited("81}", "81, nodePort: 30080}"):                                                                 "s.yaml:7: spec.ports[0].nodePort",
		edited("name: web", "name: netdrill-control"):                                                         "netdrill keeps that name for itself",
		edited("kind: Service", "kind: Servce"):                                                               `s.yaml:1: Kubernetes has no kind "Servce" in v1, or has removed it; did you mean "Service"?`,
		service + "    - {port: 90}":                                                                          "s.yaml:7: spec.ports[0].name",
		service + "  type: Nodeport":                                                                          `s.yaml:8: spec.type: Unsupported value: "Nodeport"`,
		service + "  selector: {}":                                                                            `s.yaml:8: the key "selector" is given twice`,
		service + "  externalIPs: [$(web-0)]":                                                                 "s.yaml:8: spec.externalIPs[0]",
		service + "---\n{apiVersion: extensions/v1beta1, kind: Deployment, metadata: {name: web}}":            "s.yaml:9: extensions/v1beta1 Deployment was removed in Kubernetes 1.16; use apps/v1",
		service + "---\n{apiVersion: discovery.k8s.io/v1beta1, kind: EndpointSlice, metadata: {name: web}}":   "was removed in Kubernetes 1.25; use discovery.k8s.io/v1",
		service + "---\n{apiVersion: discovery.k8s.io/v1alpha1, kind: EndpointSlice, metadata: {name: web}}":  "or has removed it; use discovery.k8s.io/v1",
	} {
		_, err := parse(t, text)
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring(want)), text)
	}
}

func TestAManifestBecomesEchoBackendsOnItsPorts(t *testing.T) {
	g := NewWithT(t)
	s, err := parse(t, service+`---
apiVersion: v1
kind: List
items:
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web, namespace: default, uid: "1", creationTimestamp: 2026-01-01T00:00:00Z}
    spec:
      replicas: 100
      template:
        metadata: {labels: {app: web}}
        spec:
          hostNetwork: true
          containers: [{name: web, image: web, resources: {limits: {cpu: 0.5}}}]
  - apiVersion: apps/v1
    kind: StatefulSet
    metadata: {name: db, namespace: kube-system}
    spec:
      template:
        spec:
          containers: [{name: db, ports: [{name: sql, containerPort: 5432}]}]
  - {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: deny}}
  - {apiVersion: serving.example/v1, kind: Service, metadata: {name: other}}
`)
	g.Expect(err).NotTo(HaveOccurred())
	world, err := s.After(1, defaultProfile(t))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(world.Backends).To(HaveLen(9))
	g.Expect(world.Backends[script.Ref{Name: "web-1"}]).To(HaveField("Ports", ConsistOf(script.Port{Port: 81, Protocol: "TCP"})), "where its Service sends")
	g.Expect(world.Backends[script.Ref{Namespace: "kube-system", Name: "db-0"}]).To(And(
		HaveField("Labels", HaveKeyWithValue("statefulset.kubernetes.io/pod-name", "db-0")), HaveField("Ports", ConsistOf(script.Port{Name: "sql", Port: 5432}))))
	var omitted []string
	for _, omission := range s.Omissions {
		omitted = append(omitted, omission.What)
	}
	g.Expect(omitted).To(HaveExactElements("Service other", "NetworkPolicy deny", "92 of the replicas of web", "what the pods run", "the Deployment web"), "the weightiest first")
}

func FuzzParse(f *testing.F) {
	for _, file := range append(shipped(f), "testdata/version-1.yaml") {
		text, err := os.ReadFile(file)
		NewWithT(f).Expect(err).NotTo(HaveOccurred())
		f.Add(text)
	}
	p := defaultProfile(f)
	f.Fuzz(func(t *testing.T, text []byte) {
		if s, err := script.Parse("s.yaml", text, p); err == nil {
			NewWithT(t).Expect(s.Check(p)).To(Succeed())
		} else {
			NewWithT(t).Expect(err).To(MatchError(HavePrefix("s.yaml:")))
		}
	})
}

func TestTraitsThatComeOfSlices(t *testing.T) {
	for _, c := range []struct {
		file, trait string
		from        int // the first step after which the Service has it
	}{
		{"backend-moved.yaml", "has had a backend in two slices", 2},
		{"selector-restored.yaml", "has had a backend in two slices", 2},
		{"backends-divided.yaml", "has had a backend in two slices", 2},
		{"backend-shared.yaml", "has had a backend in two slices", 3},
		{"unnamed-port.yaml", "port unnamed in only Service or slice", 1},
		{"range-with-spaces.yaml", "source range with spaces", 1},
		{"flow-over-restart.yaml", "port unnamed in only Service or slice", 3},
	} {
		g, p := NewWithT(t), defaultProfile(t)
		s, err := script.Load("../../selftest/findings/"+c.file, p)
		g.Expect(err).NotTo(HaveOccurred())
		for steps := 1; steps <= len(s.Steps); steps++ {
			world, err := s.After(steps, p)
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(slices.Contains(world.Traits(script.Ref{Name: "one"}), c.trait)).To(Equal(steps >= c.from), "%s after step %d", c.file, steps)
		}
	}
}
