package model_test

import (
	"fmt"
	"net/netip"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/framework/model"
)

func answering(backends []model.Backend) []string {
	names := []string{}
	for _, backend := range backends {
		names = append(names, fmt.Sprintf("%s:%d", backend.Pod.Name, backend.Port))
	}
	return names
}

func written(pod model.Pod, port uint16, ready, serving, terminating bool) model.Endpoint {
	return model.Endpoint{
		Pod: pod, Family: model.IPv4, Node: pod.Node, Sockets: []model.Socket{{Name: "http", Transport: model.TCP, Port: port}},
		Ready: ready, Serving: serving, Terminating: terminating,
	}
}

func TestWhatAServiceOfAScriptLeadsTo(t *testing.T) {
	a, b, db := cluster().Pods[0], cluster().Pods[1], cluster().Pods[2]
	byHand := func(endpoints ...model.Endpoint) func(*model.State) {
		return func(s *model.State) { s.Services[0].Selector, s.Services[0].Written = nil, endpoints }
	}
	for name, test := range map[string]struct {
		change       func(*model.State)
		want         []string
		why, unknown string
	}{
		"a slice's own port":      {change: byHand(written(db, 5432, true, true, false)), want: []string{"db:5432"}},
		"one pod at two ports":    {change: byHand(written(a, 1, true, true, false), written(a, 2, true, true, false)), want: []string{"web-a:1", "web-a:2"}},
		"listed twice alike":      {change: byHand(written(a, 1, true, true, false), written(a, 1, true, true, false)), want: []string{"web-a:1"}},
		"ready before draining":   {change: byHand(written(a, 1, false, true, true), written(b, 1, true, true, false)), want: []string{"web-b:1"}},
		"draining if that is all": {change: byHand(written(a, 1, false, true, true), written(b, 1, false, false, true)), want: []string{"web-a:1"}},
		"serving is not enough":   {change: byHand(written(a, 1, false, true, false)), why: "no backend is ready"},
		"nothing at all":          {change: byHand(), why: "neither a selector nor endpoints"},
		"listed twice unalike":    {change: byHand(written(a, 1, true, true, false), written(a, 1, false, false, false)), unknown: "listed twice"},
		"beside a selector": {
			change: func(s *model.State) { s.Services[0].Written = []model.Endpoint{written(db, 1, true, true, false)} },
			want:   []string{"web-a:8080", "web-b:8080", "db:1"},
		},
		"a port of another name": {
			change: func(s *model.State) {
				byHand(written(a, 1, true, true, false))(s)
				s.Services[0].Ports[0].Name = "web"
			},
			why: `no EndpointSlice has a TCP port named "web"`,
		},
		"a named target port": {
			change: func(s *model.State) {
				s.Services[0].Ports[0].TargetName = "web"
				s.Pods[0].Sockets = []model.Socket{{Name: "web", Transport: model.TCP, Port: 81}}
				s.Pods[1].Sockets = []model.Socket{{Name: "web", Transport: model.UDP, Port: 82}}
			},
			want: []string{"web-a:81"},
		},
		"a name that no pod has": {change: func(s *model.State) { s.Services[0].Ports[0].TargetName = "web" }, why: `no selected pod has a TCP port named "web"`},
		"pods of another namespace": {
			change: func(s *model.State) { s.Pods[0].Namespace, s.Pods[1].Namespace = "other", "other" }, why: "the selector matches no pod",
		},
		"a closed port": {
			change: func(s *model.State) {
				s.Pods, s.Pods[0].Sockets = s.Pods[:1], []model.Socket{{Transport: model.TCP, Port: 81}}
			},
			why: "web-a does not listen on 8080/TCP",
		},
		"affinity, and a port that only some have open": {
			change: func(s *model.State) {
				s.Pods[0].Sockets = []model.Socket{{Transport: model.TCP, Port: 81}}
				s.Services[0].ClientAffinity = true
			}, unknown: "only some",
		},
		"an address that two have": {
			change: func(s *model.State) {
				s.Services = append(s.Services, s.Services[0])
				s.Services[1].Name = "twin"
			},
			unknown: "another Service",
		},
	} {
		t.Run(name, func(t *testing.T) {
			g, state := NewWithT(t), cluster()
			test.change(&state)
			unknown := state.Unknown(podOn("a"), clusterIP)
			if test.unknown != "" {
				g.Expect(unknown).To(ContainSubstring(test.unknown))
				return
			}
			g.Expect(unknown).To(BeEmpty())
			expected := state.Expect(podOn("a"), clusterIP)
			g.Expect(answering(expected.Backends)).To(ConsistOf(test.want))
			g.Expect(expected.Why).To(ContainSubstring(test.why))
		})
	}
}

func TestAFlowMayStayOnlyWithWhatStillServes(t *testing.T) {
	g, state := NewWithT(t), cluster()
	state.Services[0].InternalLocal = true
	g.Expect(answering(state.Expect(podOn("c"), clusterIP).Tolerated)).To(BeEmpty())
	g.Expect(answering(state.ExpectFlow(podOn("c"), clusterIP).Tolerated)).To(ConsistOf("web-a:8080", "web-b:8080"))

	state.Pods[0].Terminating, state.Pods[1].Ready = true, false
	g.Expect(answering(state.ExpectFlow(podOn("c"), clusterIP).Tolerated)).To(ConsistOf("web-a:8080"))
}

func TestSourceRangesBindOnlyTheBalancersAddress(t *testing.T) {
	g, state := NewWithT(t), cluster()
	balancer := model.Target{Route: model.ByExternalIP, Service: "web", Protocol: model.TCP, Address: ip("172.18.0.128"), Port: 80}
	steered := model.Client{Vantage: model.Outside, Address: outside.Address, Gateway: "a"}
	service := &state.Services[0]
	service.BalancerIP, service.SourceRanges = balancer.Address, []netip.Prefix{netip.MustParsePrefix("192.0.2.0/24")}

	g.Expect(state.Expect(steered, balancer)).To(And(HaveField("Absence", model.Dropped), HaveField("Backends", BeEmpty())))
	g.Expect(state.Expect(outside, nodePort("a")).Backends).To(HaveLen(2))
	g.Expect(state.Unknown(podOn("a"), balancer)).To(ContainSubstring("inside the cluster"))

	service.SourceRanges = append(service.SourceRanges, netip.MustParsePrefix("172.18.0.0/16"))
	g.Expect(state.Expect(steered, balancer).Backends).To(HaveLen(2))
}
