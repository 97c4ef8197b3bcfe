package model_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/framework/model"
)

func TestAConnectionOutlivesReadinessButNotItsEndpoint(t *testing.T) {
	for name, c := range map[string]struct {
		change edit
		kept   bool
	}{
		"its backend is unready":     {func(_ *model.Service, a, _ *model.Pod) { a.Ready = false }, true},
		"its backend is terminating": {func(_ *model.Service, a, _ *model.Pod) { a.Terminating = true }, true},
		"another backend leaves":     {func(_ *model.Service, _, b *model.Pod) { b.Labels = nil }, true},
		"its backend is relabelled":  {func(_ *model.Service, a, _ *model.Pod) { a.Labels = nil }, false},
		"the target port changes":    {func(s *model.Service, _, _ *model.Pod) { s.Ports[0].TargetPort++ }, false},
		"the port goes":              {func(s *model.Service, _, _ *model.Pod) { s.Ports[0].Port++ }, false},
		"the policy changes":         {func(s *model.Service, _, _ *model.Pod) { s.InternalLocal = true }, false},
	} {
		NewWithT(t).Expect(cluster().KeepsConnection(edited(c.change), podOn("c"), clusterIP, "1", 8080)).To(Equal(c.kept), name)
	}
}

func TestAPodThatSharesABackendsSocketMayAnswerForIt(t *testing.T) {
	g := NewWithT(t)
	state := edited(func(_ *model.Service, a, b *model.Pod) {
		a.HostNetwork = true
		b.Address = a.Address
		b.Ready = false
		b.Sockets = []model.Socket{{Transport: model.TCP, Port: 8080}}
	})
	g.Expect(state.Expect(podOn("c"), clusterIP)).To(And(
		HaveField("Backends", ConsistOf(HaveField("Pod.Name", "web-a"))), HaveField("Tolerated", ConsistOf(HaveField("Pod.Name", "web-b")))))
}
