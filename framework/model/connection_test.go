package model_test

import (
	"strings"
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

func TestNoFlowMayStayWithAServiceThatIsHandedToAnotherProxy(t *testing.T) {
	state := edited(func(s *model.Service, _, _ *model.Pod) { s.Delegated = true })
	NewWithT(t).Expect(state.ExpectFlow(podOn("c"), clusterIP)).To(Equal(model.Expectation{Absence: model.Unrouted}))
}

func TestWhichRecordsTheSpecificationLeavesOpen(t *testing.T) {
	g := NewWithT(t)
	portRecords := func(port string) model.Target {
		target := named(model.UsualDomain.PortName("test", "web", model.Port{Name: port, Transport: model.TCP}))
		target.Lookup.Type = model.SRV
		return target
	}
	g.Expect(cluster().Unknown(podOn("a"), portRecords(strings.Repeat("x", 62)))).To(BeEmpty())
	g.Expect(cluster().Unknown(podOn("a"), portRecords(strings.Repeat("x", 63)))).To(ContainSubstring("too long"))
	g.Expect(model.State{}.Unknown(podOn("a"), portRecords(strings.Repeat("x", 63)))).To(ContainSubstring("too long"), "once the Service has gone")
	g.Expect(edited(headless).Unknown(podOn("a"), portRecords("http"))).To(ContainSubstring("no hostname"))
}
