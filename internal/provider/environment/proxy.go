package environment

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/profile"
)

// proxyConfig is a part of kube-proxy's configuration. Some releases serve its internal form, which has capitals in
// its keys and may have the periods at the top. encoding/json reads either.
type proxyConfig struct {
	syncPeriods

	Mode     string      `json:"mode"`
	IPTables syncPeriods `json:"iptables"`
	NFTables syncPeriods `json:"nftables"`
	IPVS     syncPeriods `json:"ipvs"`
}

type syncPeriods struct {
	MinSyncPeriod metav1.Duration `json:"minSyncPeriod"`
	SyncPeriod    metav1.Duration `json:"syncPeriod"`
}

func (r readings) addRunningProxies(ctx context.Context, c *cluster.Cluster) {
	for _, node := range c.Nodes {
		page, err := node.Run(ctx, "curl", "--silent", "--fail", "--noproxy", "*", "--max-time", "2", "http://127.0.0.1:10249/configz")
		if err == nil {
			r.addConfigz(page)
		}
	}
}

func (r readings) addConfigz(page string) {
	var served struct {
		Config *proxyConfig `json:"kubeproxy.config.k8s.io"`
	}
	if json.Unmarshal([]byte(page), &served) == nil && served.Config != nil {
		r.addProxy(*served.Config, "")
	}
}

func (r readings) addProxyConfigMap(ctx context.Context, c *cluster.Cluster) {
	api, err := c.API()
	if err != nil {
		return
	}
	configMap, err := api.CoreV1().ConfigMaps(metav1.NamespaceSystem).Get(ctx, "kube-proxy", metav1.GetOptions{})
	if err != nil || !c.Profile.HasKubeProxy() { // a ConfigMap may outlive its proxy
		return
	}
	var config *proxyConfig
	if yaml.Unmarshal([]byte(configMap.Data["config.conf"]), &config) == nil && config != nil {
		r.addProxy(*config, " (in its ConfigMap)") // which a proxy reads only as it starts
	}
}

// addProxy leaves out a period of zero, which stands for a default that only the proxy knows.
func (r readings) addProxy(config proxyConfig, remark string) {
	mode := cmp.Or(config.Mode, profile.IPTables)
	r.add(proxyMode, mode+remark)
	byMode := map[string]syncPeriods{profile.IPTables: config.IPTables, profile.NFTables: config.NFTables, profile.IPVS: config.IPVS}
	periods := cmp.Or(config.syncPeriods, byMode[mode])
	for name, period := range map[string]metav1.Duration{minSyncPeriod: periods.MinSyncPeriod, syncPeriod: periods.SyncPeriod} {
		if period.Duration > 0 {
			r.add(name, period.Duration.String()+remark)
		}
	}
}

// CheckKubeProxy returns an error unless every running kube-proxy has the mode and the periods that the profile says.
func CheckKubeProxy(ctx context.Context, c *cluster.Cluster) error {
	found := readings{}
	found.addRunningProxies(ctx, c)
	return compareKubeProxy(found.facts(), c.Profile)
}

func compareKubeProxy(running map[string]string, p profile.Profile) error {
	if running[proxyMode] == "" {
		return errors.New("kube-proxy does not say how it is set: it must serve /configz and /metrics at 127.0.0.1:10249 on each node")
	}
	declared := Declared(p)
	var differences []string
	for _, name := range []string{proxyMode, minSyncPeriod, syncPeriod} {
		if value := running[name]; value != "" && value != declared[name] {
			differences = append(differences, fmt.Sprintf("its %s is %s, and the profile's is %s", name, value, declared[name]))
		}
	}
	if len(differences) > 0 {
		return fmt.Errorf("kube-proxy must be set as the profile says, as deadlines and known deviations follow that: %s", strings.Join(differences, "; "))
	}
	return nil
}
