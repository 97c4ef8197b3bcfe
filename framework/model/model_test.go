package model_test

import (
	"flag"
	"fmt"
	"net/netip"
	"os"
	"slices"
	"testing"

	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/netdrill/netdrill/framework/model"
)

func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

var (
	ip       = netip.MustParseAddr
	selector = map[string]string{"app": "web"}
	nodes    = []model.Node{
		{Name: "a", Addresses: []netip.Addr{ip("172.18.0.2"), ip("10.244.1.0")}},
		{Name: "b", Addresses: []netip.Addr{ip("172.18.0.3"), ip("10.244.2.0")}},
		{Name: "c", Addresses: []netip.Addr{ip("172.18.0.4")}},
	}
	outside   = model.Client{Vantage: model.Outside, Address: ip("172.18.0.9")}
	clusterIP = model.Target{Route: model.ByClusterIP, Service: "web", Protocol: model.HTTP, Address: ip("10.96.0.7"), Port: 80}
)

func podOn(node string) model.Client {
	return model.Client{Vantage: model.InPod, Node: node, Address: ip("10.244.9.9")}
}

func nodePort(node string) model.Target {
	return model.Target{Route: model.ByNodePort, Service: "web", Protocol: model.HTTP, Node: node, Port: 30080}
}

func named(name string) model.Target {
	return model.Target{Route: model.ByName, Service: "web", Lookup: model.Lookup{Name: name}}
}

func cluster() model.State {
	return model.State{
		Namespace: "test", Nodes: nodes,
		Services: []model.Service{{
			Name: "web", Selector: selector, ClusterIP: clusterIP.Address,
			Ports: []model.Port{{Name: "http", Transport: model.TCP, Port: 80, TargetPort: 8080, NodePort: 30080}},
		}},
		Pods: model.Pods{
			{Name: "web-a", UID: "1", Node: "a", Address: ip("10.244.1.5"), Labels: selector, Ready: true, Hostname: "web-a", Subdomain: "web"},
			{Name: "web-b", UID: "2", Node: "b", Address: ip("10.244.2.5"), Labels: selector, Ready: true, Hostname: "web-b", Subdomain: "other"},
			{Name: "db", UID: "3", Node: "a", Address: ip("10.244.1.6"), Labels: map[string]string{"app": "db"}, Ready: true},
		},
	}
}

type edit func(service *model.Service, a, b *model.Pod)

func edited(edits ...edit) model.State {
	state := cluster()
	for _, e := range edits {
		e(&state.Services[0], &state.Pods[0], &state.Pods[1])
	}
	return state
}

func internalLocal(s *model.Service, _, _ *model.Pod)   { s.InternalLocal = true }
func externalLocal(s *model.Service, _, _ *model.Pod)   { s.ExternalLocal = true }
func headless(s *model.Service, _, _ *model.Pod)        { s.Headless = true }
func publishNotReady(s *model.Service, _, _ *model.Pod) { s.PublishNotReady = true }
func noSelector(s *model.Service, _, _ *model.Pod)      { s.Selector = nil }
func recreated(s *model.Service, _, _ *model.Pod)       { s.ClusterIP = ip("10.96.0.8") }
func aUnready(_ *model.Service, a, _ *model.Pod)        { a.Ready = false }
func bUnready(_ *model.Service, _, b *model.Pod)        { b.Ready = false }
func aTerminating(_ *model.Service, a, _ *model.Pod)    { a.Terminating = true }

func TestWhoMayAnswer(t *testing.T) {
	udp := clusterIP
	udp.Protocol = model.UDP
	for name, test := range map[string]struct {
		state  model.State
		client model.Client
		target model.Target
		want   string
	}{
		"every ready pod that is selected":    {edited(), podOn("c"), clusterIP, "[web-a web-b]"},
		"not an unready one":                  {edited(aUnready), podOn("c"), clusterIP, "[web-b]"},
		"unless those are published":          {edited(aUnready, publishNotReady), podOn("c"), clusterIP, "[web-a web-b]"},
		"not a terminating one":               {edited(aTerminating), podOn("c"), clusterIP, "[web-b]"},
		"unless it is all that serves":        {edited(aTerminating, bUnready), podOn("c"), clusterIP, "[web-a]"},
		"none ready":                          {edited(aUnready, bUnready), podOn("c"), clusterIP, "rejected"},
		"no selector":                         {edited(noSelector), podOn("c"), clusterIP, "rejected"},
		"another protocol":                    {edited(), podOn("c"), udp, "unrouted"},
		"a cluster IP that was given up":      {edited(recreated), podOn("c"), clusterIP, "unrouted"},
		"a deleted Service":                   {model.State{}, podOn("c"), clusterIP, "unrouted"},
		"internal Local":                      {edited(internalLocal), podOn("a"), clusterIP, "[web-a]"},
		"internal Local, none here":           {edited(internalLocal), podOn("c"), clusterIP, "dropped"},
		"internal Local, a draining one here": {edited(internalLocal, aTerminating), podOn("a"), clusterIP, "[web-a]"},
		"internal Local spares node ports":    {edited(internalLocal), outside, nodePort("c"), "[web-a web-b]"},
		"external Local":                      {edited(externalLocal), outside, nodePort("b"), "[web-b]"},
		"external Local, none here":           {edited(externalLocal), outside, nodePort("c"), "dropped"},
		"external Local spares the cluster":   {edited(externalLocal), podOn("c"), clusterIP, "[web-a web-b]"},
		"a pod's own address, ready or not": {
			edited(aUnready), podOn("c"), model.Target{Route: model.ByPodIP, Address: ip("10.244.1.5")}, "[web-a]",
		},
	} {
		expected := test.state.Expect(test.client, test.target)
		var names []string
		for _, backend := range expected.Backends {
			names = append(names, backend.Pod.Name)
		}
		got := fmt.Sprint(names)
		if names == nil {
			got = string(expected.Absence)
		}
		NewWithT(t).Expect(got).To(Equal(test.want), name)
	}
}

func TestWhichSourceABackendSees(t *testing.T) {
	self := model.Client{Vantage: model.InPod, Node: "a", Address: ip("10.244.1.5")}
	for name, test := range map[string]struct {
		state  model.State
		client model.Client
		target model.Target
		want   string // as web-a, on node a, sees it
	}{
		"a pod's own":                  {edited(), podOn("b"), clusterIP, "[10.244.9.9]"},
		"a node's, or what it asked":   {edited(), model.Client{Vantage: model.OnNode, Node: "b"}, clusterIP, "[172.18.0.3 10.244.2.0 " + clusterIP.Address.String() + "]"},
		"hairpin":                      {edited(), self, clusterIP, "[]"},
		"through another node":         {edited(), outside, nodePort("b"), "[172.18.0.3 10.244.2.0]"},
		"through the backend's node":   {edited(), outside, nodePort("a"), "[172.18.0.9 172.18.0.2 10.244.1.0]"},
		"Local keeps the client's own": {edited(externalLocal), outside, nodePort("a"), "[172.18.0.9]"},
	} {
		backend := test.state.Expect(test.client, test.target).Backends[0]
		NewWithT(t).Expect(fmt.Sprint(backend.Sources)).To(Equal(test.want), name)
		NewWithT(t).Expect(backend.AnySource).To(Equal(name == "hairpin"), name)
		NewWithT(t).Expect(backend.Port).To(BeEquivalentTo(8080), name)
	}
}

func TestWhatANameResolvesTo(t *testing.T) {
	for name, test := range map[string]struct {
		state model.State
		name  string
		want  string
	}{
		"a Service":                 {edited(), "web", "[10.96.0.7]"},
		"a headless Service":        {edited(headless), "web", "[10.244.1.5 10.244.2.5]"},
		"its ready pods only":       {edited(headless, aUnready), "web", "[10.244.2.5]"},
		"a pod":                     {edited(headless), "web-a.web", "[10.244.1.5]"},
		"an unready pod":            {edited(headless, aUnready), "web-a.web", "[]"},
		"a published unready pod":   {edited(headless, aUnready, publishNotReady), "web-a.web", "[10.244.1.5]"},
		"a pod of another hostname": {edited(headless), "web-c.web", "[]"},
		"another subdomain's pod":   {edited(headless), "web-b.web", "[]"},
	} {
		records := test.state.Expect(podOn("c"), named(test.name+".test.svc.cluster.local")).Records
		NewWithT(t).Expect(fmt.Sprint(records)).To(Equal(test.want), name)
	}
}

func TestOtherRecordTypes(t *testing.T) {
	for name, test := range map[string]struct {
		state model.State
		kind  model.RecordType
		name  string
		want  string
	}{
		"no IPv6 cluster IP": {edited(), model.AAAA, "web", "[]"},
		"no IPv6 pods":       {edited(headless), model.AAAA, "web", "[]"},
		"a Service's port":   {edited(), model.SRV, "_http._tcp.web", "[web.test.svc.cluster.local:80]"},
		"its ready pods'":    {edited(headless, bUnready), model.SRV, "_http._tcp.web", "[web-a.web.test.svc.cluster.local:8080]"},
		"no such port":       {edited(headless), model.SRV, "_http._udp.web", "[]"},
	} {
		target := named(test.name + ".test.svc.cluster.local")
		target.Lookup.Type = test.kind
		NewWithT(t).Expect(fmt.Sprint(test.state.Expect(podOn("c"), target).Records)).To(Equal(test.want), name)
	}
}

func TestTrafficByNameIsToldFromItsLookUp(t *testing.T) {
	g := NewWithT(t)
	target := model.Target{Route: model.ByName, Lookup: model.Lookup{Name: "db", Server: netip.MustParseAddrPort("10.96.0.10:53"), Transport: model.UDP}}
	g.Expect(target.String()).To(Equal("db @10.96.0.10/UDP"))
	target.Protocol = model.TCP
	target.Port = 5432
	g.Expect(target.String()).To(Equal("db @10.96.0.10/UDP, then 5432/TCP"))
}

func TestOnlySelectedServingPodsEverAnswer(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		node := rapid.SampledFrom([]string{"a", "b", "c"})
		state := cluster()
		service := &state.Services[0]
		service.InternalLocal, service.ExternalLocal = rapid.Bool().Draw(t, "internal"), rapid.Bool().Draw(t, "external")
		state.Pods = nil
		for i := range rapid.IntRange(0, 6).Draw(t, "pods") {
			state.Pods = append(state.Pods, model.Pod{
				UID: fmt.Sprint(i), Node: node.Draw(t, "node"), Address: netip.AddrFrom4([4]byte{10, 244, 0, byte(i)}),
				Labels: map[string]string{"app": rapid.SampledFrom([]string{"web", "db"}).Draw(t, "app")},
				Ready:  rapid.Bool().Draw(t, "ready"), Terminating: rapid.Bool().Draw(t, "terminating"),
			})
		}
		ingress := node.Draw(t, "ingress")
		client, target, local := podOn(ingress), clusterIP, service.InternalLocal
		if rapid.Bool().Draw(t, "from outside") {
			client, target, local = outside, nodePort(ingress), service.ExternalLocal
		}

		eligible := state.Pods.Where(func(p model.Pod) bool { return p.Labels["app"] == "web" && p.Ready && (!local || p.Node == ingress) })
		backends := state.Expect(client, target).Backends
		if (len(backends) == 0) != (len(eligible) == 0) {
			t.Fatalf("%d backends for %d serving pods", len(backends), len(eligible))
		}
		staying := slices.ContainsFunc(eligible, func(p model.Pod) bool { return !p.Terminating })
		for _, backend := range backends {
			if !eligible.Has(backend.Pod.UID) || backend.Pod.Terminating && staying || (len(backend.Sources) == 0) != backend.AnySource {
				t.Fatalf("%+v may not answer", backend)
			}
		}
	})
}
