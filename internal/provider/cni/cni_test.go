package cni_test

import (
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/provider/cni"
)

var settings = cni.Settings{
	Kubernetes: "v1.37.2", PodSubnet: netip.MustParsePrefix("10.244.0.0/16"), APIServer: netip.MustParseAddrPort("192.0.2.1:6443"),
}

func folderOf(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		file := filepath.Join(dir, name)
		NewWithT(t).Expect(os.MkdirAll(filepath.Dir(file), 0o700)).To(Succeed())
		NewWithT(t).Expect(os.WriteFile(file, []byte(text), 0o600)).To(Succeed())
	}
	return dir
}

func manifestOf(t *testing.T, text string) profile.CNI {
	t.Helper()
	return profile.CNI{Name: "mine", Manifests: []string{filepath.Join(folderOf(t, map[string]string{"cni.yaml": text}), "cni.yaml")}}
}

func names(c profile.CNI) (found []string, err error) {
	objects, err := cni.Objects(c, settings)
	for _, object := range objects {
		found = append(found, object.GetName())
	}
	return found, err
}

func object(kind, name string) string {
	return "apiVersion: v1\nkind: " + kind + "\nmetadata:\n  name: " + name + "\n"
}

func TestManifestsAreReadAsPeopleSaveThem(t *testing.T) {
	text := "# a comment\n---\n" + object("ConfigMap", "first") + "---\n---\n" +
		"kind: List\nitems: [{apiVersion: v1, kind: Secret, metadata: {name: second}}]\n"
	for _, saved := range []string{text, strings.ReplaceAll(text, "\n", "\r\n"), "\ufeff" + text} {
		NewWithT(t).Expect(names(manifestOf(t, saved))).To(Equal([]string{"first", "second"}))
	}
}

func TestOnlyOurOwnPlaceholdersAreFilledIn(t *testing.T) {
	NewWithT(t).Expect(names(manifestOf(t, object("ConfigMap", `"${NETDRILL_API_HOST}:${NETDRILL_API_PORT} ${HOME} {{ .Theirs }}"`)))).
		To(ConsistOf("192.0.2.1:6443 ${HOME} {{ .Theirs }}"))
}

func TestMistakesInManifestsAreNamed(t *testing.T) {
	for text, complaint := range map[string]string{
		object("ConfigMap", "${NETDRILL_POD_SUBNETS}"):      `cni.yaml: there is no ${NETDRILL_POD_SUBNETS} here; did you mean "NETDRILL_POD_SUBNET"?`,
		object("ConfigMap", "${NETDRILL_CNI_IMAGE}"):        "there is no ${NETDRILL_CNI_IMAGE} here",
		object("ConfigMap", "good") + "---\nkind: Secret\n": "cni.yaml: object 2: it needs apiVersion, kind and metadata.name",
		"kind: [": "cni.yaml:1: ",
		"# empty": "has no objects",
	} {
		_, err := names(manifestOf(t, text))
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring(complaint)))
	}
}

func TestAChartIsRenderedAsInstallingItWould(t *testing.T) {
	hook := func(event string) string {
		return object("Job", event) + "  annotations: {helm.sh/hook: " + event + "}\n---\n"
	}
	chart := profile.CNI{Values: map[string]any{"subnet": "${NETDRILL_POD_SUBNET}"}, Chart: folderOf(t, map[string]string{
		"Chart.yaml":           "apiVersion: v2\nname: mine\nversion: 1.0.0\n",
		"values.yaml":          "subnet: none\nmtu: 1400\n",
		"crds/pools.yaml":      object("CustomResourceDefinition", "pools"),
		"templates/NOTES.txt":  "It is installed.",
		"templates/a.yaml":     object("DaemonSet", `{{ .Values.subnet | replace "/" "-" }}-{{ .Values.mtu }}`),
		"templates/b.yaml":     object("ServiceAccount", "{{ .Release.Namespace }}-{{ .Capabilities.KubeVersion.Minor }}"),
		"templates/hooks.yaml": hook("post-install") + hook("pre-install") + hook("pre-delete") + hook("test"),
	})}
	NewWithT(t).Expect(names(chart)).To(Equal([]string{"pools", "pre-install", "kube-system-37", "10.244.0.0-16-1400", "post-install"}))
}

func TestAChartThatCannotWorkIsRefused(t *testing.T) {
	for more, complaint := range map[string]string{
		"kubeVersion: <1.30.0":                           "it is for Kubernetes <1.30.0, and this is v1.37.2",
		"dependencies: [{name: common, version: 1.0.0}]": "it lacks its dependency common",
	} {
		_, err := names(profile.CNI{Chart: folderOf(t, map[string]string{"Chart.yaml": "apiVersion: v2\nname: mine\nversion: 1.0.0\n" + more})})
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring(complaint)))
	}
}
