package kube

import (
	"net/netip"
	"testing"

	. "github.com/onsi/gomega"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/netdrill/netdrill/framework/model"
)

func TestWhomAPolicyAdmits(t *testing.T) {
	pod := func(app, address string) model.Pod {
		return model.Pod{
			UID: app, Node: "a", Labels: map[string]string{"app": app}, Address: netip.MustParseAddr(address), Ready: true,
			Sockets: []model.Socket{{Name: "sql", Transport: model.TCP, Port: 5432}},
		}
	}
	db := pod("db", "10.244.1.1")
	web := pod("web", "10.244.1.2")
	audit := pod("audit", "10.244.1.3")
	namespaces := []Namespace{{Name: "shop", Pods: model.Pods{db, web}}, {Name: "ops", Labels: map[string]string{"team": "ops"}, Pods: model.Pods{audit}}}
	const in = "policyTypes: [Ingress]\npodSelector: {matchLabels: {app: db}}\ningress: "
	const out = "policyTypes: [Egress]\negress: "
	for spec, want := range map[string]string{
		in + "[]":                                       "denied denied",
		in + "[{}]":                                     "admitted admitted",
		in + "[{from: [{podSelector: {}}]}]":            "admitted denied",
		in + "[{ports: [{port: sql}]}]":                 "admitted admitted",
		in + "[{ports: [{port: 80}]}]":                  "denied denied",
		in + "[{ports: [{protocol: UDP}]}]":             "denied denied",
		in + "[{ports: [{port: 5000, endPort: 6000}]}]": "admitted admitted",
		in + "[{from: [{namespaceSelector: {matchLabels: {team: ops}}}]}]":                                                        "denied admitted",
		in + "[{from: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: shop}}}]}]":                                "admitted denied",
		in + "[{from: [{namespaceSelector: {}, podSelector: {matchExpressions: [{key: app, operator: NotIn, values: [web]}]}}]}]": "denied admitted",
		in + "[{from: [{ipBlock: {cidr: 10.0.0.0/8, except: [10.244.1.3/32]}}]}]":                                                 "open denied",
		out + "[]": "denied admitted",
		out + "[{to: [{podSelector: {matchLabels: {app: db}}}], ports: [{port: sql}]}]": "admitted admitted",
	} {
		g := NewWithT(t)
		policy := networkingv1.NetworkPolicy{ObjectMeta: metav1.ObjectMeta{Namespace: "shop"}}
		g.Expect(yaml.UnmarshalStrict([]byte(spec), &policy.Spec)).To(Succeed())
		state := model.State{Pods: model.Pods{db, web, audit}, Policies: Policies(&policy, namespaces...)}
		ruling := func(from model.Pod) string {
			client := model.Client{Vantage: model.InPod, Node: "a", Address: from.Address}
			target := model.Target{Route: model.ByPodIP, Protocol: model.TCP, Address: db.Address, Port: 5432}
			switch {
			case state.Unknown(client, target) != "":
				return "open"
			case state.Expect(client, target).Forbidden:
				return "denied"
			default:
				return "admitted"
			}
		}
		g.Expect(ruling(web)+" "+ruling(audit)).To(Equal(want), spec)
	}
}
