package replay

import (
	"context"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/netdrill/netdrill/framework/kube"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/probe"
	"github.com/netdrill/netdrill/internal/script"
)

func (p *play) applyPolicy(ctx context.Context, written *networkingv1.NetworkPolicy) error {
	policy := written.DeepCopy()
	name, err := p.relocate(ctx, policy)
	if err != nil {
		return err
	}
	for _, peer := range script.PeersOf(policy) {
		if peer.IPBlock != nil {
			peer.IPBlock.CIDR = p.localRange(peer.IPBlock.CIDR)
		}
		if peer.NamespaceSelector != nil {
			if err := p.localizeNamespaces(ctx, peer.NamespaceSelector); err != nil {
				return err
			}
		}
	}
	return put(ctx, p, p.policies, name, policy)
}

// localizeNamespaces replaces the names by which a selector picks namespaces.
func (p *play) localizeNamespaces(ctx context.Context, selector *metav1.LabelSelector) (err error) {
	replace := func(name string) string {
		if err == nil {
			name, err = p.namespace(ctx, script.RefTo(&metav1.ObjectMeta{Namespace: name}).Namespace)
		}
		return name
	}
	if name, named := selector.MatchLabels[corev1.LabelMetadataName]; named {
		selector.MatchLabels[corev1.LabelMetadataName] = replace(name)
	}
	for _, requirement := range selector.MatchExpressions {
		for i, name := range requirement.Values {
			if requirement.Key == corev1.LabelMetadataName {
				requirement.Values[i] = replace(name)
			}
		}
	}
	return err
}

// modelPolicies returns what the script's NetworkPolicies mean for its pods and the resident clients.
func (p *play) modelPolicies(pods model.Pods) (policies []model.Policy) {
	if !p.policed {
		return nil
	}
	namespaces := []kube.Namespace{{Name: p.cluster.ClientNamespace, Pods: p.control.backends}}
	for _, alias := range slices.Sorted(maps.Keys(p.namespaces)) {
		own := pods.Where(func(pod model.Pod) bool { return pod.Namespace == p.qualifier(alias) })
		namespaces = append(namespaces, kube.Namespace{Name: p.namespaces[alias], Labels: p.namespaceLabels[alias], Pods: own})
	}
	for _, name := range script.Sorted(p.policies) {
		policies = append(policies, kube.Policies(p.policies[name], namespaces...)...)
	}
	return policies
}

// backendSenders returns one backend of each group as a client, where policies make it matter who asks.
func (p *play) backendSenders(ctx context.Context) ([]probe.Sender, error) {
	if !p.policed {
		return nil, nil
	}
	var pods model.Pods
	chosen := map[script.Ref]bool{}
	for _, name := range script.Sorted(p.pods) {
		backend := p.world.Backends[name]
		pod := p.pods[name]
		if !chosen[backend.Group] && awaitsPod(backend) && !pod.HostNetwork && !p.broken(pod.Node) {
			chosen[backend.Group] = true
			pods = append(pods, pod)
		}
	}
	senders, err := p.drill.Prober.Senders(ctx, probe.FromBackends(pods))
	if err != nil {
		return nil, err
	}
	return senders, p.drill.Prober.Connect(ctx, senders)
}
