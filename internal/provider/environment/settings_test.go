package environment

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/profile"
)

func TestARunningProxyIsReadInEachFormThatItServes(t *testing.T) {
	for _, config := range []string{
		`{"Mode": "nftables", "IPTables": {"SyncPeriod": "30s"}, "NFTables": {"SyncPeriod": "5s", "MinSyncPeriod": "1s"}}`,
		`{"Mode": "nftables", "SyncPeriod": "5s", "MinSyncPeriod": "1s", "NFTables": {"MasqueradeBit": 14}}`,
		`{"mode": "nftables", "iptables": {"syncPeriod": "0s"}, "nftables": {"syncPeriod": "5s", "minSyncPeriod": "1s"}}`,
	} {
		found := readings{}
		found.addConfigz(`{"kubeproxy.config.k8s.io": ` + config + `}`)
		NewWithT(t).Expect(found.facts()).To(Equal(map[string]string{proxyMode: "nftables", syncPeriod: "5s", minSyncPeriod: "1s"}), config)
	}
}

func TestProxiesThatDisagreeAreAllReported(t *testing.T) {
	found := readings{}
	for _, mode := range []string{"nftables", "iptables", "nftables"} {
		found.addConfigz(fmt.Sprintf(`{"kubeproxy.config.k8s.io": {"mode": %q}}`, mode))
	}
	NewWithT(t).Expect(found.facts()).To(Equal(map[string]string{proxyMode: "iptables and nftables"}))
}

func TestAPageWithoutAConfigurationShowsNothing(t *testing.T) {
	found := readings{}
	found.addConfigz(`{}`)
	found.addConfigz(`404 page not found`)
	NewWithT(t).Expect(found).To(BeEmpty())
}

// existingCluster returns one whose API has some objects, by path, and forbids all else.
func existingCluster(t *testing.T, objects map[string]any) *cluster.Cluster {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		object, found := objects[r.URL.Path]
		if !found {
			http.Error(w, "forbidden", http.StatusForbidden)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		if err := json.NewEncoder(w).Encode(object); err != nil {
			t.Error(err)
		}
	}))
	t.Cleanup(server.Close)
	kubeconfig := filepath.Join(t.TempDir(), "kubeconfig")
	text := fmt.Sprintf(`{"contexts": [{"name": "mine", "context": {"cluster": "c"}}], "clusters": [{"name": "c", "cluster": {"server": %q}}]}`, server.URL)
	NewWithT(t).Expect(os.WriteFile(kubeconfig, []byte(text), 0o600)).To(Succeed())
	return &cluster.Cluster{ClientNamespace: "clients", Context: "mine", Kubeconfig: kubeconfig, Profile: profile.Profile{ProxyMode: profile.IPTables}}
}

func readyPod(spec corev1.PodSpec, addresses ...corev1.PodIP) corev1.PodList {
	ready := []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}
	return corev1.PodList{Items: []corev1.Pod{{Spec: spec, Status: corev1.PodStatus{Conditions: ready, PodIPs: addresses}}}}
}

func TestAnExistingClustersSettingsComeFromItsAPI(t *testing.T) {
	manager := corev1.Container{Command: []string{"kube-controller-manager", "--node-monitor-grace-period=90s"}}
	c := existingCluster(t, map[string]any{
		"/api/v1/namespaces/kube-system/configmaps/kube-proxy": corev1.ConfigMap{
			ObjectMeta: metav1.ObjectMeta{Name: "kube-proxy"},
			Data:       map[string]string{"config.conf": "mode: \"\"\niptables: {syncPeriod: 5s, minSyncPeriod: 0s}\nipvs: {syncPeriod: 9s}\n"},
		},
		"/api/v1/namespaces/kube-system/pods": readyPod(corev1.PodSpec{Containers: []corev1.Container{manager}}),
		"/api/v1/namespaces/clients/pods":     readyPod(corev1.PodSpec{}, corev1.PodIP{IP: "10.0.0.2"}, corev1.PodIP{IP: "fd00::2"}),
	})
	NewWithT(t).Expect(settings(t.Context(), c)).To(Equal(map[string]string{
		proxyMode: "iptables (in its ConfigMap)", syncPeriod: "5s (in its ConfigMap)", nodeMonitorGrace: "1m30s", ipFamily: profile.Dual,
	}))
}

func TestWhatMayNotBeReadIsLeftOut(t *testing.T) {
	NewWithT(t).Expect(settings(t.Context(), existingCluster(t, nil))).To(BeEmpty())
}
