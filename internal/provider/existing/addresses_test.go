package existing

import (
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/profile"
)

func TestTheClustersOwnFamilyComesFirst(t *testing.T) {
	const v4, v6 = "192.0.2.1", "2001:db8::1"
	for _, c := range []struct {
		first     string
		node, pod []string
		want      []model.Family
	}{
		{profile.IPv4, []string{v4}, []string{v4}, []model.Family{model.IPv4}},
		{profile.IPv4, []string{v4, v6}, []string{v4}, []model.Family{model.IPv4}},
		{profile.IPv4, []string{v4}, []string{v4, v6}, []model.Family{model.IPv4}},
		{profile.IPv4, []string{v6, v4}, []string{v6, v4}, []model.Family{model.IPv4, model.IPv6}},
		{profile.IPv6, []string{v6}, []string{v6}, []model.Family{model.IPv6}},
		{profile.IPv6, []string{v4, v6}, []string{v6}, []model.Family{model.IPv6}},
		{profile.IPv6, []string{v6, v4}, []string{v6, v4}, []model.Family{model.IPv6, model.IPv4}},
	} {
		g := NewWithT(t)
		var node corev1.Node
		var pod corev1.Pod
		for _, address := range c.node {
			node.Status.Addresses = append(node.Status.Addresses, corev1.NodeAddress{Type: corev1.NodeInternalIP, Address: address})
		}
		for _, address := range c.pod {
			pod.Status.PodIPs = append(pod.Status.PodIPs, corev1.PodIP{IP: address})
		}
		own := &cluster.Cluster{Profile: profile.Profile{IPFamily: c.first}}
		own.Nodes = []cluster.Node{describe(&node, own.MainFamily())}
		g.Expect(learnFamilies(own, []corev1.Pod{pod})).To(Succeed())
		g.Expect(own.Families()).To(Equal(c.want), "%+v", c)
		for _, family := range c.want {
			g.Expect(own.Nodes[0].AddressIn(family).IsValid()).To(BeTrue(), "%+v", c)
		}
	}
}
