package kind

import (
	"context"
	"errors"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/netdrill/netdrill/framework/cluster"
)

// A CNI takes kube-proxy's place as Cilium's documentation has it done: a label keeps kube-proxy off each node whose turn has come.
// Each method here does only its own part of the work, unless the move retires kube-proxy.

const retiredLabel = "netdrill.test/without-kube-proxy"

// removeKubeProxyRules takes out those of either mode, in both families.
const removeKubeProxyRules = `for family in ip ip6; do
	rules=$("${family}tables-save")
	grep --invert-match KUBE <<< "$rules" | "${family}tables-restore"
	nft "add table $family kube-proxy; delete table $family kube-proxy"
done`

func (m move) beginRetiringKubeProxy(ctx context.Context) error {
	if !m.retiresKubeProxy() {
		return nil
	}
	unlabelled := corev1.NodeSelectorRequirement{Key: retiredLabel, Operator: corev1.NodeSelectorOpDoesNotExist}
	return m.cluster.ChangeKubeProxy(ctx, func(set *appsv1.DaemonSet, _ *corev1.Container) error {
		set.Spec.UpdateStrategy = appsv1.DaemonSetUpdateStrategy{Type: appsv1.OnDeleteDaemonSetStrategyType}
		set.Spec.Template.Spec.Affinity = &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{
			RequiredDuringSchedulingIgnoredDuringExecution: &corev1.NodeSelector{
				NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchExpressions: []corev1.NodeSelectorRequirement{unlabelled}}},
			},
		}}
		return nil
	})
}

// withoutKubeProxy stops a node's kube-proxy first, as its successor wants its ports. Its rules serve until that has taken over.
func (m move) withoutKubeProxy(ctx context.Context, node cluster.Node, takeOver func() error) error {
	if !m.retiresKubeProxy() {
		return takeOver()
	}
	api, err := m.cluster.API()
	if err != nil {
		return err
	}
	m.watch.Act("stopping kube-proxy on " + node.Name)
	if err := m.kubectl(ctx, "label", "node", node.Name, retiredLabel+"=true"); err != nil {
		return err
	}
	err = cluster.Await(ctx, "kube-proxy to stop", func(ctx context.Context) error {
		pods, err := podsOf(ctx, api, metav1.NamespaceSystem, kubeProxy, node)
		if len(pods) > 0 {
			return errors.New("its pod is still there")
		}
		return err
	})
	if err != nil {
		return err
	}
	if err := takeOver(); err != nil {
		return err
	}
	// Cilium's pod is ready before its programs are attached. Once the node follows the canary, they are.
	if err := m.watch.Settle(ctx); err != nil {
		return err
	}
	m.watch.Act("removing kube-proxy's rules from " + node.Name)
	_, err = node.Shell(ctx, removeKubeProxyRules)
	return err
}

// finishRetiringKubeProxy deletes the ConfigMap too, or kubeadm's next upgrade would bring kube-proxy back.
func (m move) finishRetiringKubeProxy(ctx context.Context) error {
	if !m.retiresKubeProxy() {
		return nil
	}
	return m.kubectl(ctx, "--namespace", metav1.NamespaceSystem, "delete", "daemonset,configmap", kubeProxy)
}
