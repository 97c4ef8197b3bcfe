package runner

import (
	"context"
	"maps"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/internal/engine"
	"github.com/netdrill/netdrill/internal/report"
	"github.com/netdrill/netdrill/internal/version"
)

const environmentTimeout = 20 * time.Second

// declared returns the part of the environment that is known without a cluster.
func (p plan) declared() map[string]string {
	t := p.profile.Timings
	facts := map[string]string{
		"netdrill": version.Own(), "minSyncPeriod": t.MinSyncPeriod.String(), "syncPeriod": t.SyncPeriod.String(),
		"nodeMonitorGrace": t.NodeMonitorGrace.String(),
	}
	if p.onExisting() { // whose CNI and proxy no profile decides
		facts["context"] = p.Existing.Context
	} else {
		facts["cni"], facts["proxyMode"] = p.profile.CNI.Name, p.profile.ProxyMode
	}
	return facts
}

// observed returns the rest. No verdict depends on it, so what cannot be read is left out.
func observed(ctx context.Context, c *cluster.Cluster) map[string]string {
	ctx, cancel := cluster.WithTimeout(ctx, environmentTimeout)
	defer cancel()
	facts := map[string]string{"ipFamily": c.Profile.IPFamily, "nodes": strings.Join(c.NodeNames(), ", ")}
	api, err := c.API()
	if err != nil {
		return facts
	}
	if node, err := api.CoreV1().Nodes().Get(ctx, c.Nodes[0].Name, metav1.GetOptions{}); err == nil {
		info := node.Status.NodeInfo
		maps.Copy(facts, map[string]string{
			"kernel": info.KernelVersion, "os": info.OSImage, "architecture": info.Architecture,
			"kubelet": info.KubeletVersion, "containerRuntime": info.ContainerRuntimeVersion,
		})
	}
	namespaces := []string{metav1.NamespaceSystem, c.ClientNamespace()}
	if !c.Existing() {
		namespaces = []string{metav1.NamespaceAll}
		if id, err := engine.Docker("inspect", "--format", "{{.Image}}", c.Nodes[0].Container).Output(ctx); err == nil {
			facts[report.ImagePrefix+"node"] = id
		}
	}
	for _, namespace := range namespaces {
		pods, _ := c.ReadyPods(ctx, namespace, "") // none, then
		for _, pod := range pods {
			for _, container := range pod.Status.ContainerStatuses {
				facts[report.ImagePrefix+container.Image] = container.ImageID[strings.LastIndex(container.ImageID, "@")+1:]
			}
		}
	}
	return facts
}
