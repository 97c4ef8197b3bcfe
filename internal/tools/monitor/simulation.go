package main

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/netdrill/netdrill/fixtures/agent/wire"
	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/internal/base/clock"
	"github.com/netdrill/netdrill/internal/monitor"
	"github.com/netdrill/netdrill/internal/monitor/controller"
)

const (
	simulatedNamespace = monitor.DefaultNamespace
	writesAtOnce       = 16
)

// simulation stands in for nodes, their agents and the EndpointSlice controller. An agent listens on loopback, sends no
// probe, and reports what a real one would have seen.
type simulation struct {
	api      *cluster.API
	server   *http.Server
	backends map[string]*corev1.Pod // by slot
	nodes    int
	// stale is the UID of the one agent that is always answered by another than the current backend.
	stale   string
	current atomic.Pointer[destination]
}

// destination is where the canary leads.
type destination struct {
	pod  *corev1.Pod
	port uint16
}

func nodeName(index int) string { return fmt.Sprintf("node-%04d", index) }

// startSimulation starts with the backends, and no agent. It lasts until ctx ends.
func startSimulation(ctx context.Context, api *cluster.API) (s *simulation, err error) {
	s = &simulation{api: api, backends: map[string]*corev1.Pod{}}
	// The controller makes the keys, and then calls.
	certificate := sync.OnceValues(func() (*tls.Certificate, error) {
		secret, err := api.CoreV1().Secrets(simulatedNamespace).Get(ctx, controller.Name, metav1.GetOptions{})
		if err != nil {
			return nil, err
		}
		pair, err := tls.X509KeyPair(secret.Data[wire.AgentCertificate], secret.Data[wire.AgentKey])
		return &pair, err
	})
	s.server = &http.Server{Handler: http.HandlerFunc(s.play), TLSConfig: &tls.Config{
		ClientAuth: tls.RequireAnyClientCert, GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return certificate() },
	}}
	context.AfterFunc(ctx, func() { _ = s.server.Close() })

	for i, slot := range []string{"a", "b", "c"} {
		own := labels.Set{controller.ComponentLabel: controller.BackendComponent, controller.SlotLabel: slot}
		s.backends[slot], err = s.addPod(ctx, "backend-"+slot, nodeName(i), netip.AddrFrom4([4]byte{203, 0, 113, byte(i + 1)}), own)
		if err != nil {
			return nil, err
		}
	}
	changes, err := api.CoreV1().Services(simulatedNamespace).Watch(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, err
	}
	go func() {
		for event := range changes.ResultChan() {
			if service, is := event.Object.(*corev1.Service); is {
				_ = s.writeSlice(ctx, service, event.Type) // the controller reports a slice that does not come
			}
		}
	}()
	return s, nil
}

// grow adds nodes with their agents, until there are so many.
func (s *simulation) grow(ctx context.Context, nodes int) error {
	var adding errgroup.Group
	adding.SetLimit(writesAtOnce)
	for index := s.nodes; index < nodes; index++ {
		adding.Go(func() error { return s.addNode(ctx, index) })
	}
	s.nodes = nodes
	return adding.Wait()
}

func (s *simulation) addNode(ctx context.Context, index int) error {
	name := nodeName(index)
	ready := corev1.NodeCondition{Type: corev1.NodeReady, Status: corev1.ConditionTrue, LastTransitionTime: metav1.NewTime(time.Now().Add(-time.Hour))}
	node := &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{corev1.LabelOSStable: "linux"}},
		Status:     corev1.NodeStatus{Conditions: []corev1.NodeCondition{ready}},
	}
	if _, err := s.api.CoreV1().Nodes().Create(ctx, node, metav1.CreateOptions{}); err != nil {
		return err
	}
	address := netip.AddrFrom4([4]byte{127, 78, byte(index >> 8), byte(index)})
	agent, err := s.addPod(ctx, "agent-"+name, name, address, labels.Set{controller.ComponentLabel: controller.PodAgentComponent})
	if err != nil {
		return err
	}
	if index == 0 {
		s.stale = string(agent.UID)
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", netip.AddrPortFrom(address, controller.AgentPort).String())
	if err != nil {
		return err
	}
	go func() { _ = s.server.Serve(tls.NewListener(listener, s.server.TLSConfig)) }() // returns only when closed
	return nil
}

func (s *simulation) addPod(ctx context.Context, name, node string, address netip.Addr, own labels.Set) (*corev1.Pod, error) {
	pods := s.api.CoreV1().Pods(simulatedNamespace)
	pod, err := pods.Create(ctx, &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: labels.Merge(own, labels.Set{controller.OwnerLabel: simulatedNamespace})},
		Spec:       corev1.PodSpec{NodeName: node, Containers: []corev1.Container{{Name: "agent", Image: "simulated"}}},
	}, metav1.CreateOptions{})
	if err != nil {
		return nil, err
	}
	pod.Status.PodIP = address.String()
	pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}
	pod.Status.ContainerStatuses = []corev1.ContainerStatus{{Name: "agent", Started: new(true), State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{}}}}
	return pods.UpdateStatus(ctx, pod, metav1.UpdateOptions{})
}

func (s *simulation) writeSlice(ctx context.Context, service *corev1.Service, change watch.EventType) (err error) {
	backend, port := s.backends[service.Spec.Selector[controller.SlotLabel]], service.Spec.Ports[0].TargetPort.IntVal
	slice := &discoveryv1.EndpointSlice{
		ObjectMeta:  metav1.ObjectMeta{Name: service.Name, Labels: labels.Merge(service.Labels, labels.Set{discoveryv1.LabelServiceName: service.Name})},
		AddressType: discoveryv1.AddressTypeIPv4,
		Ports:       []discoveryv1.EndpointPort{{Port: &port}},
		Endpoints:   []discoveryv1.Endpoint{{Addresses: []string{backend.Status.PodIP}, TargetRef: &corev1.ObjectReference{UID: backend.UID}}},
	}
	slices := s.api.DiscoveryV1().EndpointSlices(simulatedNamespace)
	if change == watch.Deleted {
		return slices.Delete(ctx, slice.Name, metav1.DeleteOptions{})
	}
	s.current.Store(&destination{backend, uint16(port)})
	if change == watch.Added {
		_, err = slices.Create(ctx, slice, metav1.CreateOptions{})
	} else {
		_, err = slices.Update(ctx, slice, metav1.UpdateOptions{})
	}
	return err
}

func (s *simulation) play(w http.ResponseWriter, r *http.Request) {
	report := wire.Report{Began: time.Now()}
	var round wire.Round
	if json.NewDecoder(r.Body).Decode(&round) != nil || http.NewResponseController(w).Flush() != nil || clock.Wait(r.Context(), round.For) != nil {
		return
	}
	for _, order := range round.Probes {
		for at := order.After + order.Interval/2; at < round.For; at += order.Interval {
			sample := s.answer(order.Probe, round.Agent)
			sample.Start = report.Began.Add(at)
			report.Samples = append(report.Samples, sample)
		}
	}
	_ = json.NewEncoder(w).Encode(report) // the controller takes a loss for silence
}

func (s *simulation) answer(order wire.Probe, agent string) wire.Sample {
	to := s.current.Load()
	sample := wire.Sample{Stream: order.Stream, Lag: 123456, Took: 654321, Outcome: wire.Answered}
	if order.Lookup != nil {
		sample.Outcome = wire.Resolved
		sample.Records = []string{to.pod.Status.PodIP}
		return sample
	}
	sample.Reply = &wire.Reply{
		Namespace: to.pod.Namespace, Pod: to.pod.Name, UID: string(to.pod.UID), Node: to.pod.Spec.NodeName, Port: to.port, Source: order.Address,
	}
	if order.Protocol == "UDP" {
		sample.ReplyFrom = order.Address
	}
	if agent == s.stale && order.Address.Addr().String() != to.pod.Status.PodIP {
		sample.Reply.UID = "an-earlier-backend"
	}
	return sample
}
