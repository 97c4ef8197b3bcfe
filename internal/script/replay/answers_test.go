package replay

import (
	"net/netip"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/internal/script"
)

func TestAScriptNeedsAnAnswerFromItsOwnBackends(t *testing.T) {
	address := netip.MustParseAddr("10.96.0.7")
	ports := []model.Port{{Transport: model.TCP, Port: 80, TargetPort: 80}}
	state := model.State{Services: []model.Service{
		{Name: script.ControlService},
		{Name: "web", Selector: map[string]string{"app": "web"}, ClusterIP: address, Ports: ports},
		{Name: "peers", Headless: true},
	}}
	probed := func(service string, route model.Route, outcome history.Outcome) history.Stream {
		return history.Stream{
			Client:  model.Client{Vantage: model.InPod, Node: "worker"},
			Target:  model.Target{Service: service, Route: route, Protocol: model.TCP, Address: address, Port: 80},
			Samples: []history.Sample{{Outcome: outcome}},
		}
	}
	control, refused := probed(script.ControlService, model.ByClusterIP, history.Answered), probed("web", model.ByClusterIP, history.Refused)
	unanswered := MatchError(ContainSubstring("no backend ever answered for the script's Services (web: the selector matches no pod)"))
	for name, test := range map[string]struct {
		other history.Stream
		want  OmegaMatcher
	}{
		"only the control Service": {control, unanswered},
		"only a cluster IP's name": {probed("web", model.ByName, history.Resolved), unanswered},
		"a backend":                {probed("web", model.ByClusterIP, history.Answered), Succeed()},
		"a headless Service's pod": {probed("peers", model.ByName, history.Resolved), Succeed()},
	} {
		h := &history.History{Streams: []history.Stream{refused, test.other}, Claims: []history.Claim{{State: state, Streams: []int{0, 1}}}}
		NewWithT(t).Expect(requireAnAnswer(h)).To(test.want, name)
	}
}

func TestOnlyUnreadyBackendsAreWithheld(t *testing.T) {
	g := NewWithT(t)
	web := model.Service{Selector: map[string]string{"app": "web"}}
	pod := model.Pod{Labels: web.Selector, Address: netip.MustParseAddr("10.244.1.2")}
	g.Expect(web.Withholds(nil)).To(BeFalse())
	g.Expect(web.Withholds(model.Pods{pod})).To(BeTrue())
	pod.Ready = true
	g.Expect(web.Withholds(model.Pods{pod})).To(BeFalse())
}
