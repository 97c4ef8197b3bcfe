package existing

import (
	"net/netip"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/fake"

	"github.com/netdrill/netdrill/fixtures/agent/wire"
	"github.com/netdrill/netdrill/framework/cluster"
)

func dnsObjects(namespace, name, address string, port int32) []runtime.Object {
	return []runtime.Object{
		&corev1.Service{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}, Spec: corev1.ServiceSpec{
			ClusterIP: address, ClusterIPs: []string{address}, Selector: map[string]string{"app": name},
			Ports: []corev1.ServicePort{{Name: "metrics", Protocol: corev1.ProtocolTCP, Port: 9153}, {Name: "dns", Protocol: corev1.ProtocolUDP, Port: 53}},
		}},
		&discoveryv1.EndpointSlice{
			ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name, Labels: map[string]string{discoveryv1.LabelServiceName: name}},
			Ports:      []discoveryv1.EndpointPort{{Name: new("metrics"), Port: new(int32(9153))}, {Name: new("dns"), Port: &port}},
		},
	}
}

func TestDNSIsFoundByWhatAPodIsTold(t *testing.T) {
	g := NewWithT(t)
	own := dnsObjects("names", "resolver", "10.96.0.53", 5353)
	both := fake.NewClientset(append(dnsObjects("kube-system", "kube-dns", "10.96.0.10", 53), own...)...)
	told := func(server string) wire.Description {
		return wire.Description{NameServer: netip.MustParseAddr(server), Search: []string{"run.svc.corp.example.", "svc.corp.example.", "lan"}}
	}

	g.Expect(findDNS(t.Context(), both, "run", told("10.96.0.53"))).To(Equal(cluster.DNS{
		Domain: "corp.example", Address: netip.MustParseAddrPort("10.96.0.53:53"), Namespace: "names", Selector: "app=resolver", ReplicaPort: 5353,
	}))
	const nodeCache = "192.0.2.10"
	g.Expect(findDNS(t.Context(), both, "run", told(nodeCache))).To(HaveField("Selector", "app=kube-dns"))
	_, err := findDNS(t.Context(), fake.NewClientset(own...), "run", told(nodeCache))
	g.Expect(err).To(MatchError(ContainSubstring("no Service has the address")))
}
