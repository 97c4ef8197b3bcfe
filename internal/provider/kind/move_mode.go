package kind

import (
	"context"
	"fmt"

	jsonpatch "github.com/evanphx/json-patch/v5"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/netdrill/netdrill/fixtures/agent/wire"
	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/fault"
	"github.com/netdrill/netdrill/framework/profile"
)

const (
	kubeProxy       = "kube-proxy"
	kubeProxyConfig = "config.conf"
)

// switchMode changes kube-proxy's configuration, and restarts each. A new one removes the other modes' rules itself.
func (m move) switchMode(ctx context.Context) error {
	api, err := m.cluster.API()
	if err != nil {
		return err
	}
	m.watch.Act("setting kube-proxy's mode to " + m.to.Profile.ProxyMode)
	configMaps := api.CoreV1().ConfigMaps(metav1.NamespaceSystem)
	settings, err := configMaps.Get(ctx, kubeProxy, metav1.GetOptions{})
	if err != nil {
		return err
	}
	settings.Data[kubeProxyConfig], err = withMode(settings.Data[kubeProxyConfig], m.to.Profile)
	if err != nil {
		return err
	}
	if _, err := configMaps.Update(ctx, settings, metav1.UpdateOptions{}); err != nil {
		return err
	}
	return m.nodeByNode(ctx, m.restartInMode)
}

// withMode returns kube-proxy's configuration with a profile's mode, and all that a boot would have set for that.
func withMode(config string, p profile.Profile) (string, error) {
	merged, err := yaml.YAMLToJSON([]byte(config))
	if err != nil {
		return "", err
	}
	for _, text := range append(enablingPatches(p, wire.Machine{}), "mode: "+p.ProxyMode) {
		patch, err := yaml.YAMLToJSON([]byte(text))
		if err != nil {
			return "", err
		}
		merged, err = jsonpatch.MergePatch(merged, patch)
		if err != nil {
			return "", err
		}
	}
	changed, err := yaml.JSONToYAML(merged)
	return string(changed), err
}

func (m move) restartInMode(ctx context.Context, node cluster.Node) error {
	if err := requireMode(ctx, node, m.from.Profile.ProxyMode); err != nil {
		return fmt.Errorf("before its restart, %w", err)
	}
	restart := fault.RestartProxy(node.Name)
	m.watch.Act(restart.String())
	if _, err := restart.Inject(ctx, m.cluster); err != nil {
		return err
	}
	if _, err := restart.Heal(ctx, m.cluster); err != nil {
		return err
	}
	return requireMode(ctx, node, m.to.Profile.ProxyMode)
}

func requireMode(ctx context.Context, node cluster.Node, wanted string) error {
	mode, err := node.ProxyMode(ctx)
	if err == nil && mode != wanted {
		return fmt.Errorf("kube-proxy is in %s mode, and not in %s", mode, wanted)
	}
	return err
}
