package kind

import (
	"context"
	"fmt"
	"regexp"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/e2e-framework/klient/decoder"

	"github.com/netdrill/netdrill/fixtures/clients"
	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/internal/base/manifest"
)

// deploy creates the pod network and the resident clients.
func (b *boot) deploy(ctx context.Context) error {
	api, err := b.cluster.API()
	if err != nil {
		return err
	}
	if err := b.installCNI(ctx, api); err != nil {
		return err
	}
	residents, err := clients.Manifest(b.cluster.AgentImage, clients.Placement{})
	if err != nil {
		return err
	}
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: clients.Namespace}}
	if _, err := api.CoreV1().Namespaces().Create(ctx, namespace, metav1.CreateOptions{}); err != nil {
		return err
	}
	return manifest.Create(ctx, api, residents, decoder.MutateNamespace(clients.Namespace))
}

// upstreamPlugins matches the Corefile's forward block, and loop, which only guards it.
var upstreamPlugins = regexp.MustCompile(`(?m)^\s*(forward [^{\n]*(\{[^}]*\})?|loop)\s*\n`)

// spreadDNS keeps the replicas on different nodes: left alone, both land on the first node to be ready. Recreate,
// because a rolling update would wait for pods that cannot start before the pod network does.
const spreadDNS = `{"spec": {
	"strategy": {"type": "Recreate", "rollingUpdate": null},
	"template": {"spec": {
		"affinity": {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [
			{"topologyKey": "kubernetes.io/hostname", "labelSelector": {"matchLabels": {"k8s-app": "kube-dns"}}}
		]}},
		"containers": [{"name": "coredns", "readinessProbe": {"periodSeconds": 1}}]
	}}
}}`

// configureDNS runs before the pod network exists, so that no replica ever starts with the old settings.
func (b *boot) configureDNS(ctx context.Context) error {
	api, err := b.cluster.API()
	if err != nil {
		return err
	}
	configMaps := api.CoreV1().ConfigMaps(metav1.NamespaceSystem)
	config, err := configMaps.Get(ctx, "coredns", metav1.GetOptions{})
	if err != nil {
		return err
	}
	config.Data["Corefile"] = upstreamPlugins.ReplaceAllString(config.Data["Corefile"], "")
	if _, err := configMaps.Update(ctx, config, metav1.UpdateOptions{}); err != nil {
		return err
	}
	_, err = api.AppsV1().Deployments(metav1.NamespaceSystem).
		Patch(ctx, "coredns", types.StrategicMergePatchType, []byte(spreadDNS), metav1.PatchOptions{})
	return err
}

// labelZones goes through the API, as kind's labels would miss the control planes that it does not join.
func (b *boot) labelZones(ctx context.Context) error {
	api, err := b.cluster.API()
	if err != nil {
		return err
	}
	for _, node := range b.cluster.Nodes {
		patch := fmt.Appendf(nil, `{"metadata": {"labels": {%q: %q}}}`, corev1.LabelTopologyZone, node.Zone)
		err := cluster.Await(ctx, node.Name+" to register", func(ctx context.Context) error {
			_, err := api.CoreV1().Nodes().Patch(ctx, node.Name, types.MergePatchType, patch, metav1.PatchOptions{})
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}
