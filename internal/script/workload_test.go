package script_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/netdrill/netdrill/internal/script"
)

func workload(kind, spec, pod string) string {
	return fmt.Sprintf(`{apiVersion: apps/v1, kind: %s, metadata: {name: web}, spec: {%s selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}, spec: %s}}}`,
		kind, spec, pod)
}

func standInFor(t *testing.T, podSpec string) script.Workload {
	t.Helper()
	return worldOf(t, workload("Deployment", "", podSpec), webService).Workloads[script.Ref{Name: "web"}]
}

func TestAStandInKeepsWhatBearsOnNetworkingAndNothingUnsafe(t *testing.T) {
	g := NewWithT(t)
	w := standInFor(t, `{hostNetwork: true, hostPID: true, hostname: a, subdomain: b, dnsPolicy: Default, serviceAccountName: admin,
 nodeSelector: {kubernetes.io/os: linux}, tolerations: [{operator: Exists}], volumes: [{name: root, hostPath: {path: /}}],
 securityContext: {sysctls: [{name: kernel.panic, value: "1"}]},
 initContainers: [{name: once, image: x}, {name: side, image: x, restartPolicy: Always, ports: [{name: side, containerPort: 15000}]}],
 containers: [{name: main, image: x, command: [sh], securityContext: {privileged: true}, ports: [{name: http, containerPort: 80}],
   readinessProbe: {httpGet: {host: example.com, port: http}, initialDelaySeconds: 600}, livenessProbe: {grpc: {port: 9000}}, startupProbe: {exec: {command: [sh]}}}]}`)
	spec := w.Template.Spec
	g.Expect(spec).To(And(
		HaveField("HostNetwork", true), HaveField("Hostname", "a"), HaveField("Subdomain", "b"), HaveField("DNSPolicy", corev1.DNSDefault),
		HaveField("NodeSelector", HaveLen(1)), HaveField("Tolerations", HaveLen(1)), HaveField("InitContainers", ConsistOf(HaveField("Name", "side"))),
		HaveField("HostPID", false), HaveField("ServiceAccountName", ""), HaveField("Volumes", BeEmpty()), HaveField("SecurityContext", BeNil())))
	g.Expect(spec.Containers).To(ConsistOf(And(
		HaveField("Command", BeEmpty()), HaveField("SecurityContext", BeNil()), HaveField("StartupProbe", BeNil()),
		HaveField("ReadinessProbe", And(HaveField("HTTPGet", BeNil()), HaveField("TCPSocket.Host", ""), HaveField("TCPSocket.Port.IntVal", int32(80)), HaveField("InitialDelaySeconds", BeZero()))))))
	g.Expect(w.Ports).To(ConsistOf(HaveField("Name", "http"), HaveField("Name", "side"), HaveField("Port", int32(9000))))
}

// A pod's field is kept unless it is named, so a new one must be looked at before it reaches a cluster.
func TestEveryFieldOfAPodHasBeenConsidered(t *testing.T) {
	NewWithT(t).Expect(reflect.TypeFor[corev1.PodSpec]().NumField()).To(Equal(43))
}

func TestAStandInLeavesItsNodeThePortsThatThatNeeds(t *testing.T) {
	g := NewWithT(t)
	g.Expect(standInFor(t, `{hostNetwork: true, containers: [{name: a, ports: [{containerPort: 10250}]}]}`).Template.Spec.HostNetwork).To(BeFalse())
	g.Expect(standInFor(t, `{containers: [{name: a, ports: [{containerPort: 1, hostPort: 6443}, {containerPort: 2, hostPort: 80}]}]}`).Template.Spec.Containers[0].Ports).
		To(HaveExactElements(HaveField("HostPort", BeZero()), HaveField("HostPort", int32(80))))
}

func TestPlacementIsKeptWhereANodeCanMeetIt(t *testing.T) {
	g := NewWithT(t)
	const onSSD = `{nodeSelector: {disk: ssd}, containers: [{name: a}]}`
	g.Expect(standInFor(t, onSSD).Template.Spec.NodeSelector).To(BeEmpty())
	g.Expect(standInFor(t, `{nodeName: ip-10-0-0-1, containers: [{name: a}]}`).Template.Spec.NodeName).To(Equal("worker"))
	labelled := worldOf(t, "steps:\n- label: {node: worker2, labels: {disk: ssd}}\n- apply: ["+workload("DaemonSet", "", onSSD)+", "+webService+"]")
	g.Expect(labelled.Backends).To(ConsistOf(HaveField("Node", "worker2")))
	everywhere := worldOf(t, workload("DaemonSet", "", `{tolerations: [{operator: Exists}], containers: [{name: a}]}`), webService)
	g.Expect(everywhere.Backends).To(HaveLen(3))
}

func TestAProbeOfAnUnknownPortKeepsAPodUnready(t *testing.T) {
	world := worldOf(t, workload("Deployment", "", `{containers: [{name: a, readinessProbe: {httpGet: {port: htp}}}]}`), webService)
	NewWithT(t).Expect(backendsOf(world)).To(Equal("web-0(unready)"))
}

func TestAControllerReplacesItsBackends(t *testing.T) {
	const stop = "{fault: stop-controller-manager}"
	for _, c := range []struct{ kind, steps, want string }{
		{"Deployment", "remove: web-0", "web-0 web-1"},
		{"Deployment", "terminate: web-0", "web-0(terminating) web-1 web-2"},
		{"StatefulSet", "terminate: web-0", "web-0(terminating) web-1"},
		{"Deployment", "fail: web-0", "web-0(failed) web-1 web-2"},
		{"StatefulSet", "fail: web-0", "web-0 web-1"},
		{"Deployment", "label: {backend: web-0, labels: {app: null}}", "web-0 web-1 web-2"},
		{"Deployment", "unready: web; scale: {name: web, replicas: 1}", "web-0(unready)"},
		{"Deployment", "unready: web; apply: " + workload("Deployment", "", "{containers: [{name: main, image: new}]}"), "web-0"},
		{"ReplicaSet", "unready: web; apply: " + workload("ReplicaSet", "", "{containers: [{name: main, image: new}]}"), "web-0(unready)"},
		{"Deployment", "inject: " + stop + "; remove: web-0", "web-1"},
		{"Deployment", "inject: " + stop + "; remove: web-0; heal: " + stop, "web-0 web-1"},
		{"Deployment", "delete: {kind: Deployment, metadata: {name: web}}", ""},
	} {
		world := worldOf(t, "steps:\n- apply: ["+workload(c.kind, "replicas: 2,", podSpec)+", "+webService+"]\n- "+strings.ReplaceAll(c.steps, "; ", "\n- "))
		NewWithT(t).Expect(backendsOf(world)).To(Equal(c.want), "%s: %s", c.kind, c.steps)
	}
}

func TestAPodThatIsAppliedAgainIsOnlyRelabelledIfItCanBe(t *testing.T) {
	g := NewWithT(t)
	first := pod("name: db, labels: {role: primary}", "")
	lastStep := func(second string) string {
		s, err := parse(t, "steps:\n- apply: ["+first+", "+webService+"]\n- apply: "+second)
		g.Expect(err).NotTo(HaveOccurred())
		return s.Steps[1].String()
	}
	g.Expect(lastStep(strings.Replace(first, "primary", "standby", 1))).To(Equal("labelling db-0"))
	g.Expect(lastStep(strings.Replace(first, "image: web", "image: new", 1))).To(Equal("removing db-0, applying the Pod db"))
}

func TestALargeManifestIsFittedAndNotRefused(t *testing.T) {
	for count, want := range map[int]int{5: 40, 30: 30, 100: 100, 300: 118} {
		var objects []string
		for i := range count {
			objects = slices.Concat(objects, []string{
				strings.ReplaceAll(workload("Deployment", "replicas: 10,", podSpec), "web", fmt.Sprint("web", i)), strings.ReplaceAll(webService, "web", fmt.Sprint("web", i)),
			})
		}
		NewWithT(t).Expect(worldOf(t, objects...).Backends).To(HaveLen(want))
	}
}

func TestOnlyABalancersStatusThatIsNoPlainAddressIsKept(t *testing.T) {
	for ingress, kept := range map[string]int{"ip: 203.0.113.7": 0, "ip: 203.0.113.7, ipMode: Proxy": 1, "hostname: a.example": 1} {
		world := worldOf(t, `{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {type: LoadBalancer, ports: [{port: 80}]}, status: {loadBalancer: {ingress: [{`+ingress+`}]}}}`)
		NewWithT(t).Expect(world.Services[script.Ref{Name: "web"}].Status.LoadBalancer.Ingress).To(HaveLen(kept), ingress)
	}
}
