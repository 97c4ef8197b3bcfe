package kube

import (
	"cmp"
	"math"
	"net/netip"
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"github.com/netdrill/netdrill/framework/model"
)

// Namespace is one whose pods a NetworkPolicy may pick.
type Namespace struct {
	Name string
	// Labels need not have the one that Kubernetes gives each namespace.
	Labels map[string]string
	Pods   model.Pods
}

// Policies returns what a NetworkPolicy means for the pods of some namespaces. It must have its policyTypes, as it does
// once the API server has accepted it.
func Policies(object *networkingv1.NetworkPolicy, namespaces ...Namespace) (policies []model.Policy) {
	peers := peers{own: object.Namespace, namespaces: namespaces}
	isolates := peers.pods(networkingv1.NetworkPolicyPeer{PodSelector: &object.Spec.PodSelector})
	if slices.Contains(object.Spec.PolicyTypes, networkingv1.PolicyTypeIngress) {
		policy := model.Policy{Name: object.Name, Isolates: isolates}
		for _, rule := range object.Spec.Ingress {
			policy.Rules = append(policy.Rules, peers.rule(rule.From, rule.Ports))
		}
		policies = append(policies, policy)
	}
	if slices.Contains(object.Spec.PolicyTypes, networkingv1.PolicyTypeEgress) {
		policy := model.Policy{Name: object.Name, Egress: true, Isolates: isolates}
		for _, rule := range object.Spec.Egress {
			policy.Rules = append(policy.Rules, peers.rule(rule.To, rule.Ports))
		}
		policies = append(policies, policy)
	}
	return policies
}

// peers are all that a policy in one namespace may name.
type peers struct {
	own        string
	namespaces []Namespace
}

func (p peers) rule(named []networkingv1.NetworkPolicyPeer, ports []networkingv1.NetworkPolicyPort) model.Rule {
	rule := model.Rule{Anyone: len(named) == 0}
	for _, peer := range named {
		if peer.IPBlock == nil {
			rule.Pods = append(rule.Pods, p.pods(peer)...)
			continue
		}
		for _, whole := range prefixes(peer.IPBlock.CIDR) {
			rule.Blocks = append(rule.Blocks, model.Block{Range: whole, Except: prefixes(peer.IPBlock.Except...)})
		}
	}
	for _, port := range ports {
		covered := model.PortRange{Transport: model.Protocol(ptr.Deref(port.Protocol, corev1.ProtocolTCP)), Last: math.MaxUint16}
		if port.Port != nil {
			covered.Name = port.Port.StrVal
			covered.First = uint16(port.Port.IntVal)
			covered.Last = uint16(cmp.Or(ptr.Deref(port.EndPort, 0), port.Port.IntVal))
		}
		rule.Ports = append(rule.Ports, covered)
	}
	return rule
}

func (p peers) pods(peer networkingv1.NetworkPolicyPeer) (addresses []netip.Addr) {
	for _, namespace := range p.namespaces {
		picked := namespace.Name == p.own
		if peer.NamespaceSelector != nil {
			picked = matches(peer.NamespaceSelector, labels.Merge(namespace.Labels, labels.Set{corev1.LabelMetadataName: namespace.Name}))
		}
		for _, pod := range namespace.Pods {
			if picked && (peer.PodSelector == nil || matches(peer.PodSelector, pod.Labels)) {
				addresses = append(addresses, pod.Addresses()...)
			}
		}
	}
	return addresses
}

func matches(selector *metav1.LabelSelector, set labels.Set) bool {
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	return err == nil && parsed.Matches(set)
}
