package replay

import (
	"context"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/netdrill/netdrill/fixtures/clients"
	"github.com/netdrill/netdrill/framework/drill"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/kube"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/internal/script"
)

var controlName = script.Ref{Name: script.ControlService}

// control is a plain Service beside the script's, as one object can break others. It moves from one resident client to
// the next after each step, since a proxy that can write no more rules serves the old ones perfectly.
type control struct {
	service  model.Service
	backends model.Pods
	moves    int
}

func (p *play) createControl(ctx context.Context) error {
	service, err := p.api.CoreV1().Services(p.namespaces[""]).Create(ctx, &corev1.Service{
		ObjectMeta: metav1.ObjectMeta{Name: script.ControlService},
		Spec:       corev1.ServiceSpec{Ports: []corev1.ServicePort{{Port: clients.Port}}},
	}, metav1.CreateOptions{})
	if err != nil {
		return err
	}
	p.control.service = kube.Service(service)
	if _, err := p.api.DiscoveryV1().EndpointSlices(p.namespaces[""]).Create(ctx, p.nextControlSlice(), metav1.CreateOptions{}); err != nil {
		return err
	}
	routes, err := p.plan(ctx)
	if err != nil {
		return err
	}
	return p.attend(routes)
}

// findControlBackends finds the resident pods on nodes that work.
func (p *play) findControlBackends(ctx context.Context) error {
	pods, err := p.cluster.ReadyPods(ctx, p.cluster.ClientNamespace, clients.PodSelector)
	p.control.backends = nil
	for _, pod := range pods {
		if !p.broken(pod.Spec.NodeName) {
			p.control.backends = append(p.control.backends, kube.Pod(&pod))
		}
	}
	if err == nil && len(p.control.backends) == 0 {
		return errors.New("no resident client is ready")
	}
	return err
}

func (p *play) nextControlSlice() *discoveryv1.EndpointSlice {
	c := &p.control
	pod := c.backends[c.moves%len(c.backends)]
	c.moves++
	if len(c.service.Written) > 0 && c.service.Written[0].Pod.UID == pod.UID && len(c.backends) > 1 {
		return p.nextControlSlice()
	}
	family := p.cluster.MainFamily()
	c.service.Written = []model.Endpoint{{Pod: pod, Family: family, Sockets: []model.Socket{{Transport: model.TCP, Port: clients.Port}}, Ready: true}}
	p.recordServices(p.state())
	// All stay listed, as Cilium refuses connections for a moment when a backend leaves the slice.
	var endpoints []discoveryv1.Endpoint
	for _, listed := range c.backends {
		ready := new(listed.UID == pod.UID)
		endpoints = append(endpoints, discoveryv1.Endpoint{
			Addresses: []string{listed.MainAddress().String()}, Conditions: discoveryv1.EndpointConditions{Ready: ready, Serving: ready},
			NodeName: &listed.Node, // or a pod may not reach itself
		})
	}
	return &discoveryv1.EndpointSlice{
		ObjectMeta:  metav1.ObjectMeta{Name: script.ControlService, Labels: map[string]string{discoveryv1.LabelServiceName: script.ControlService}},
		AddressType: discoveryv1.AddressType(family),
		Ports:       []discoveryv1.EndpointPort{{Port: new(int32(clients.Port))}},
		Endpoints:   endpoints,
	}
}

// changeControl moves the control Service, and claims that its traffic follows.
func (p *play) changeControl(ctx context.Context, deadline history.Deadline) ([]claim, error) {
	const what = "moving the control Service"
	cause := history.Moment{What: what, Began: history.Now()}
	if _, err := p.api.DiscoveryV1().EndpointSlices(p.namespaces[""]).Update(ctx, p.nextControlSlice(), metav1.UpdateOptions{}); err != nil {
		return nil, fmt.Errorf("%s: %w", what, err)
	}
	cause.At = history.Now()
	return p.claim(p.controlStreams(), change{cause: cause, deadline: deadline}, controlFollows), nil
}

func (p *play) controlStreams() []*stream {
	return slices.DeleteFunc(slices.Clone(p.streams), func(s *stream) bool { return s.service != controlName })
}

// proveBaseline waits for the control Service to work, and claims that it does from then on.
func (p *play) proveBaseline(ctx context.Context) error {
	streams := p.controlStreams()
	baseline := history.Claim{Kind: history.Baseline, Name: controlStays, Made: history.Now(), Cause: drill.Start(), State: p.state()}
	for _, s := range streams {
		baseline.Streams = append(baseline.Streams, s.index)
	}
	p.share(streams, nil, nil)
	return drill.Missed(p.drill.ClaimTraffic(ctx, baseline))
}
