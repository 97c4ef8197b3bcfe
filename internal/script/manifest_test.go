package script_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/script"
)

const (
	podSpec    = `{containers: [{name: main, image: web}]}`
	template   = `template: {metadata: {labels: {app: web}}, spec: ` + podSpec + `}`
	deployment = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {` + template + `}}`
	webService = `{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: {app: web}, ports: [{port: 80}]}}`
	listed     = `{apiVersion: v1, kind: Service, metadata: {name: db}, spec: {ports: [{name: sql, port: 5432}]}}`
)

func pod(metadata, status string) string {
	return `{apiVersion: v1, kind: Pod, metadata: {` + metadata + `}, spec: ` + podSpec + `, status: {` + status + `}}`
}

func worldOf(t *testing.T, objects ...string) *script.World {
	t.Helper()
	g := NewWithT(t)
	s, err := parse(t, strings.Join(objects, "\n---\n"))
	g.Expect(err).NotTo(HaveOccurred())
	world, err := s.After(len(s.Steps), defaultProfile(t))
	g.Expect(err).NotTo(HaveOccurred())
	return world
}

func backendsOf(world *script.World) string {
	var backends []string
	for _, ref := range script.Sorted(world.Backends) {
		b := world.Backends[ref]
		backends = append(backends, ref.Name+map[bool]string{false: "(unready)"}[b.Ready]+map[bool]string{true: "(terminating)"}[b.Terminating]+map[bool]string{true: "(failed)"}[b.Failed])
	}
	return strings.Join(backends, " ")
}

func TestAManifestGetsTheBackendsThatItsClusterHad(t *testing.T) {
	const owned = `name: web-5d9c-abcde, labels: {app: web, pod-template-hash: 5d9c}, ownerReferences: [{kind: ReplicaSet, name: web-5d9c, controller: true}]`
	const replicaSet = `{apiVersion: apps/v1, kind: ReplicaSet, spec: {` + template + `},
 metadata: {name: web-5d9c, ownerReferences: [{kind: Deployment, name: web, controller: true}]}}`
	withStatus := func(replicas, status string) string {
		return `{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: ` + replicas + `, ` + template + `}, status: {` + status + `}}`
	}
	for name, c := range map[string]struct {
		objects  []string
		backends string
	}{
		"one pod, listed three ways":   {[]string{pod(owned, ""), deployment, replicaSet}, "web-0"},
		"without its ReplicaSet":       {[]string{pod(owned, ""), deployment}, "web-0"},
		"without its owners":           {[]string{pod(owned, "")}, "web-5d9c-abcde-0"},
		"a finished pod":               {[]string{deployment, pod("name: job-v2.1, labels: {app: web}", "phase: Succeeded")}, "web-0"},
		"dots in a name":               {[]string{pod("name: etcd-ip.ec2.internal", "")}, "etcd-ip-ec2-internal-0"},
		"two kinds with one name":      {[]string{deployment, pod("name: web, labels: {app: web}", "")}, "web-0 web-v2-0"},
		"an unready pod":               {[]string{pod("name: web", `conditions: [{type: Ready, status: "False"}]`)}, "web-0(unready)"},
		"a terminating pod":            {[]string{pod("name: web, deletionTimestamp: 2026-01-01T00:00:00Z", "")}, "web-0(terminating)"},
		"some unready replicas":        {[]string{withStatus("3", "replicas: 3, readyReplicas: 2")}, "web-0(unready) web-1 web-2"},
		"no ready replica":             {[]string{withStatus("2", "observedGeneration: 1")}, "web-0(unready) web-1(unready)"},
		"a Service alone":              {nil, "web-0 web-1"},
		"a selector that matches none": {[]string{pod("name: other", "")}, "other-0"},
		"what is not applied cannot refuse it": {[]string{
			deployment, `{apiVersion: policy/v1beta1, kind: PodSecurityPolicy, metadata: {name: a}}`, `{apiVersion: extensions/v1beta1, kind: Ingress, metadata: {name: a}}`,
			`{apiVersion: batch/v1, kind: Job, metadata: {generateName: a-}}`, `{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {a: b, a: c}}`,
			`{apiVersion: v1, kind: Endpoints, metadata: {name: web}, subsets: [{addresses: [{ip: 10.244.1.5}]}]}`,
		}, "web-0"},
	} {
		world := worldOf(t, append(c.objects, webService)...)
		g := NewWithT(t)
		g.Expect(backendsOf(world)).To(Equal(c.backends), name)
		g.Expect(world.Slices).To(BeEmpty(), name)
	}
}

func TestABackendStandsInForEachAddressOfHandWrittenEndpoints(t *testing.T) {
	g := NewWithT(t)
	world := worldOf(t, listed, `{apiVersion: v1, kind: Endpoints, metadata: {name: db},
 subsets: [{addresses: [{ip: 192.0.2.40, nodeName: far}], notReadyAddresses: [{ip: 192.0.2.41}], ports: [{name: sql, port: 15432}]}]}`)
	g.Expect(world.Backends).To(And(HaveLen(2), HaveEach(HaveField("Ports", ConsistOf(script.Port{Port: 15432, Protocol: "TCP"})))))
	g.Expect(world.SlicesOf(script.Ref{Name: "db"})).To(ConsistOf(HaveField("Endpoints", HaveExactElements(
		And(HaveField("Addresses", ConsistOf("$(db-at-192-0-2-40-0)")), HaveField("Conditions.Ready", HaveValue(BeTrue())), HaveField("NodeName", HaveValue(Equal("worker")))),
		And(HaveField("Addresses", ConsistOf("$(db-at-192-0-2-41-0)")), HaveField("Conditions.Ready", HaveValue(BeFalse()))),
	))))
}

func TestEndpointsThatAreAppliedAgainLeaveNoOldSlice(t *testing.T) {
	const endpoints = `{apiVersion: v1, kind: Endpoints, metadata: {name: db}`
	const written = "steps:\n- start: {name: db}\n- apply: [" + listed + ", " + endpoints + ", subsets: [{addresses: [{ip: $(db-0)}], ports: [{name: sql, port: 7000}]}]}]\n"
	g := NewWithT(t)
	g.Expect(worldOf(t, written).SlicesOf(script.Ref{Name: "db"})).To(HaveLen(1))
	g.Expect(worldOf(t, written+"- apply: "+endpoints+"}").SlicesOf(script.Ref{Name: "db"})).To(BeEmpty())
}

func TestAnAddressKeepsItsStandInThroughAScript(t *testing.T) {
	g := NewWithT(t)
	world := worldOf(t, "steps:\n- apply: ["+listed+`, {apiVersion: v1, kind: Endpoints, metadata: {name: db}, subsets: [{addresses: [{ip: 192.0.2.40}], ports: [{port: 1}]}]}]
- patch: {kind: Endpoints, metadata: {name: db}, subsets: [{addresses: [{ip: 192.0.2.40}], ports: [{port: 2}]}]}`)
	g.Expect(world.Backends).To(ConsistOf(HaveField("Ports", HaveExactElements(HaveField("Port", int32(1)), HaveField("Port", int32(2))))))
}

func TestWhatOnlyAnotherClusterCouldGiveGetsAStandIn(t *testing.T) {
	world := worldOf(t, `{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {type: NodePort, selector: {app: web}, ipFamilies: [IPv6], clusterIP: "fd00::1",
 ports: [{name: a, port: 1, nodePort: 80, targetPort: http}, {name: b, port: 1, nodePort: 80, protocol: UDP}, {name: c, port: 2, nodePort: 30000}]}}`)
	g := NewWithT(t)
	g.Expect(world.Services[script.Ref{Name: "web"}].Spec).To(And(HaveField("ClusterIP", ""), HaveField("IPFamilies", BeEmpty()), HaveField("Ports",
		HaveExactElements(HaveField("NodePort", int32(30001)), HaveField("NodePort", int32(30001)), HaveField("NodePort", int32(30000))))))
	g.Expect(world.Backends).To(HaveEach(HaveField("Ports", And(HaveLen(3), ContainElement(HaveField("Name", "http"))))))
}

func TestFilesFoldersAndStandardInputAreOneManifest(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	write := func(name, text string) {
		g.Expect(os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600)).To(Succeed())
	}
	write("deployment.yaml", deployment)
	write("README.md", "# not YAML: [")
	write("kustomization.yaml", "resources: [deployment.yaml]")
	s, err := script.LoadManifest([]string{dir, script.StandardInput}, strings.NewReader(webService), defaultProfile(t))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(s.Steps).To(ConsistOf(WithTransform(script.Step.String, Equal("applying the Deployment web, applying the Service web"))))

	write("service.yml", "\n"+strings.Replace(webService, "80", "0", 1))
	write("z.json", `{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "shop"}}`)
	_, err = script.LoadManifest([]string{dir}, nil, defaultProfile(t))
	g.Expect(err).To(MatchError(ContainSubstring("service.yml:2: spec.ports[0].port")))
}

func TestAStandInKeepsTheFamilyOfItsAddress(t *testing.T) {
	g := NewWithT(t)
	const manifest = listed + `
---
{apiVersion: v1, kind: Endpoints, metadata: {name: db}, subsets: [{addresses: [{ip: 192.0.2.40}, {ip: "2001:db8::40"}], ports: [{name: sql, port: 5432}]}]}`
	dual, err := profile.Load("ptp-nftables-dual")
	g.Expect(err).NotTo(HaveOccurred())
	s, err := script.Parse("s.yaml", []byte(manifest), dual)
	g.Expect(err).NotTo(HaveOccurred())
	world, err := s.After(len(s.Steps), dual)
	g.Expect(err).NotTo(HaveOccurred())
	addresses := world.Endpoints[script.Ref{Name: "db"}].Subsets[0].Addresses
	g.Expect(addresses).To(HaveEach(HaveField("IP", HavePrefix("$("))))
	g.Expect(world.FamilyOf(addresses[0].IP)).To(Equal(model.IPv4))
	g.Expect(world.FamilyOf(addresses[1].IP)).To(Equal(model.IPv6))

	s, err = parse(t, manifest)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(s.Omissions.Lines()[0]).To(Equal("the address 2001:db8::40: no backend stands in for it, as flannel-iptables has no IPv6"))
}

func TestCommonSlipsAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		strings.Replace(service, "  ports", "\tports", 1):                                     "s.yaml:6: a tab is used for indentation",
		strings.Replace(service, "  selector", "\tselector", 1):                               "s.yaml:5: a tab is used for indentation",
		strings.Replace(service, "{app: web}", "{matchLabels: {app: web}}", 1):                "s.yaml:5: a Service's spec.selector has the labels themselves",
		"apiVersion: v1\nkind: list\nitems: []":                                               `s.yaml:1: Kubernetes has no kind "list" in v1, or has removed it; did you mean "List"?`,
		strings.Replace(deployment, "apps/v1", "app/v1", 1):                                   "s.yaml:1: Kubernetes has no Deployment in app/v1",
		strings.Replace(deployment, "image: web", "\n resources: {limits: {memory: 1GB}}", 1): "s.yaml:2: spec.template.spec.containers.resources.limits.memory must be a quantity",
	} {
		_, err := parse(t, text)
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring(want)), text)
	}
}

func TestALabelIsAsItWasTyped(t *testing.T) {
	for _, typed := range []string{"1.10", "007", "1e3", "0x1F", "no", "True", "true", "12", "2026-01-01"} {
		world := worldOf(t, "steps:\n- start: {name: web, labels: {version: "+typed+"}}\n- apply: "+webService)
		NewWithT(t).Expect(world.Backends).To(ConsistOf(HaveField("Labels", HaveKeyWithValue("version", typed))))
	}
}
