package monitor

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/prometheus/client_golang/prometheus"
	appsv1 "k8s.io/api/apps/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/netdrill/netdrill/charts"
	"github.com/netdrill/netdrill/internal/monitor/controller"
	"github.com/netdrill/netdrill/internal/monitor/health"
	"github.com/netdrill/netdrill/internal/monitor/round"
)

const everything = `
image: registry.example/netdrill:v1
imagePullSecrets: [{name: pull}]
hostNetwork: true
watch: [shop/db, shop/db, "123/no"]
agent: {nodeSelector: {pool: web}, tolerations: [{key: gpu, operator: Exists}]}
backend: {nodeSelector: {pool: web}, tolerations: [{key: gpu, operator: Exists}]}
controller: {nodeSelector: {pool: web}, tolerations: [{key: gpu, operator: Exists}]}
prometheusOperator: {enabled: true}
grafana: {enabled: true}
`

func render(t *testing.T, namespace, text string, assignments ...string) (Release, error) {
	t.Helper()
	file := filepath.Join(t.TempDir(), "values.yaml")
	NewWithT(t).Expect(os.WriteFile(file, []byte(text), 0o600)).To(Succeed())
	values, err := ReadValues([]string{file}, assignments)
	if err != nil {
		return Release{}, err
	}
	return Render(namespace, values)
}

func mustRender(t *testing.T, namespace, text string) Release {
	t.Helper()
	release, err := render(t, namespace, text)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return release
}

// objectsAs returns those of some kinds, read as one type that has their common fields.
func objectsAs[T any](t *testing.T, release Release, kinds ...string) (found []T) {
	t.Helper()
	for _, object := range release.Objects {
		if slices.Contains(kinds, object.GetKind()) {
			var typed T
			NewWithT(t).Expect(runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &typed)).To(Succeed())
			found = append(found, typed)
		}
	}
	return found
}

func TestUninstallKnowsAllThatTheChartMakes(t *testing.T) {
	g := NewWithT(t)
	for _, object := range mustRender(t, "123", everything).Objects {
		i := slices.IndexFunc(chartKinds, func(k kind) bool { return k.apiVersion == object.GetAPIVersion() && k.name == object.GetKind() })
		g.Expect(i).NotTo(Equal(-1), object.GetKind())
		g.Expect(chartKinds[i].anywhere || object.GetNamespace() == "123").To(BeTrue(), object.GetName())
		g.Expect(object.GetLabels()).To(HaveKeyWithValue(controller.OwnerLabel, "123"))
	}
}

func TestEveryPodTakesThePlacementAndIsBounded(t *testing.T) {
	g := NewWithT(t)
	workloads := objectsAs[appsv1.Deployment](t, mustRender(t, DefaultNamespace, everything), "Deployment", "DaemonSet")
	g.Expect(workloads).To(HaveLen(6))
	for _, workload := range workloads {
		pod, component := workload.Spec.Template.Spec, workload.Spec.Template.Labels[controller.ComponentLabel]
		g.Expect(pod.NodeSelector).To(Equal(map[string]string{"pool": "web", "kubernetes.io/os": "linux"}))
		g.Expect(pod.Tolerations).To(ConsistOf(HaveField("Key", "gpu")))
		g.Expect(pod.ImagePullSecrets).To(ConsistOf(HaveField("Name", "pull")))
		g.Expect(pod.Containers).To(HaveEach(HaveField("Resources", And(HaveField("Requests", HaveLen(2)), HaveField("Limits", HaveLen(2))))))
		g.Expect(pod.HostNetwork).To(Equal(component == controller.NodeAgentComponent))
		g.Expect(pod.AutomountServiceAccountToken == nil).To(Equal(component == controller.ControllerComponent))

		args := strings.Join(pod.Containers[0].Args, " ")
		switch component {
		case controller.BackendComponent:
			first, last := controller.FirstCanaryPort, controller.FirstCanaryPort+controller.CanaryPorts-1
			g.Expect(args).To(MatchRegexp(`^serve --udp=:%d,\S+:%d --tcp=:%[1]d,\S+:%[2]d$`, first, last))
		case controller.ControllerComponent:
			g.Expect(workload.Name).To(Equal(controllerDeployment))
			g.Expect(pod.Containers[0].Ports[0].ContainerPort).To(BeEquivalentTo(controller.Port))
			g.Expect(args).To(ContainSubstring(`"pool":"web"`))
		default:
			g.Expect(args).To(ContainSubstring(fmt.Sprint("--rounds=:", controller.AgentPort)))
			g.Expect(pod.Volumes[0].Secret.Items).To(And(HaveLen(3), Not(ContainElement(HaveField("Key", "controller.key")))))
		}
	}
}

func TestTheControllerMayDoLittleOutsideItsNamespace(t *testing.T) {
	var rights []string
	for _, role := range objectsAs[rbacv1.Role](t, mustRender(t, DefaultNamespace, everything), "Role", "ClusterRole") {
		for _, rule := range role.Rules {
			NewWithT(t).Expect(rule.Resources).To(HaveEach(MatchRegexp(`^[a-z]+$`)), "no subresource, such as pods/exec, and no wildcard")
			if role.Namespace != DefaultNamespace {
				rights = append(rights, fmt.Sprint(role.Namespace, rule.Verbs, rule.Resources, rule.ResourceNames))
			}
		}
	}
	NewWithT(t).Expect(rights).To(ConsistOf("[list watch] [nodes] []", "default[create patch] [events] []", "shop[get] [services] [db]", "123[get] [services] [no]"))
}

func TestManifestsNeverClaimAUsersNamespace(t *testing.T) {
	g := NewWithT(t)
	g.Expect(mustRender(t, DefaultNamespace, "image: x").Manifests()).To(ContainSubstring("enforce: restricted"))
	g.Expect(mustRender(t, "monitoring", "image: x").Manifests()).NotTo(ContainSubstring("kind: Namespace"))
}

func TestValuesAsPeopleSaveThemGiveTheSameManifests(t *testing.T) {
	g := NewWithT(t)
	want, err := mustRender(t, DefaultNamespace, everything).Manifests()
	g.Expect(err).NotTo(HaveOccurred())
	for _, text := range []string{"\ufeff" + everything, strings.ReplaceAll(everything, "\n", "\r\n"), "---\n---" + everything + "---\n"} {
		g.Expect(mustRender(t, DefaultNamespace, text).Manifests()).To(Equal(want))
	}
	own, err := fs.ReadFile(charts.Monitor(), "values.yaml")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(render(t, DefaultNamespace, string(own), "image=x")).To(Equal(mustRender(t, DefaultNamespace, "image: x")))
}

func TestWrongValuesAreNamed(t *testing.T) {
	for text, complaint := range map[string]string{
		"tolerations: []":                     "tolerations",
		"agent: {tolerations: [{kye: gpu}]}":  "kye",
		"interval: 15":                        "interval",
		"interval: 6s":                        "from 10s to 5m0s",
		"deadline: 0s":                        "at least 1s",
		"staleAfter: 1s":                      "at least the deadline",
		"watch: [db]":                         "namespace/name",
		"watch: shop/db":                      "watch",
		"controller: {replicas: 0}":           "replicas",
		"- interval":                          "must hold keys and their values",
		"agent: {nodeSelector: {spot: true}}": "spot",
	} {
		NewWithT(t).Expect(render(t, DefaultNamespace, text, "image=x")).Error().To(MatchError(ContainSubstring(complaint)), text)
	}
}

func TestTheRulesAndTheDashboardUseEveryMetricAndNoOther(t *testing.T) {
	g, registry := NewWithT(t), prometheus.NewRegistry()
	health.NewTotals(registry).Add("a", round.Result{Latency: time.Second, Watched: map[string]round.Connections{"shop/db": {}}})
	registry.MustRegister(health.Gauges(func() health.Status {
		return health.Status{
			Nodes:   []health.NodeStatus{{Name: "a", Unreachable: map[string]string{"shop/db": "refused"}}},
			Watched: []health.WatchedStatus{{Service: "shop/gone", Problem: "not found"}},
		}
	}))
	families, err := registry.Gather()
	g.Expect(err).NotTo(HaveOccurred())
	served, used := map[string]bool{}, map[string]bool{}
	for _, family := range families {
		served[family.GetName()] = true
	}
	for _, file := range []string{charts.RulesFile, charts.DashboardFile} {
		text, err := fs.ReadFile(charts.Monitor(), file)
		g.Expect(err).NotTo(HaveOccurred())
		for _, match := range regexp.MustCompile(`(netdrill_\w+?)(_bucket|_sum|_count)?\b`).FindAllStringSubmatch(string(text), -1) {
			used[match[1]] = true
		}
	}
	g.Expect(used).To(Equal(served))
}
