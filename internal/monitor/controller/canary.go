package controller

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/client-go/kubernetes"

	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/internal/monitor/round"
)

const (
	// replacingMove is the one in each Service's life after which a backend is replaced.
	replacingMove = CanaryPorts / 2
	// spareBackends is how many must remain for one to be replaced.
	spareBackends = 2
)

// canary is the Service that keeps changing.
type canary struct {
	client    kubernetes.Interface
	namespace string
	owner     metav1.OwnerReference

	// service is empty if the next move must create one. moves counts those that it has had.
	service string
	moves   int
	backend model.Pod
	// left is the backend before that one.
	left model.Pod
}

// move points the canary at the next of some backends, at a port that it never had. Without that port, a stale node would
// look right whenever the canary came back to its backend.
func (c *canary) move(ctx context.Context, backends model.Pods) (round.Canary, error) {
	if c.service == "" || c.moves == CanaryPorts {
		c.service = ""
		c.moves = 0
	}
	next := slices.IndexFunc(backends, func(pod model.Pod) bool { return pod.Labels[SlotLabel] > c.backend.Labels[SlotLabel] })
	c.left = c.backend
	c.backend = backends[max(next, 0)]
	spec := c.spec()
	c.moves++ // even if the write fails, as only its reply may have been lost

	headless := *spec.DeepCopy()
	headless.ClusterIP = corev1.ClusterIPNone
	named, err := c.create(ctx, "canary-name-", headless)
	if err != nil {
		return round.Canary{}, fmt.Errorf("create a headless Service: %w", err)
	}
	moved, err := c.write(ctx, spec)
	if err != nil {
		return round.Canary{}, fmt.Errorf("write the canary Service: %w", err)
	}
	return round.Canary{Namespace: c.namespace, Service: describeService(moved, spec), Headless: describeService(named, headless), Backend: c.backend}, nil
}

func (c *canary) spec() corev1.ServiceSpec {
	target := intstr.FromInt(FirstCanaryPort + c.moves)
	return corev1.ServiceSpec{
		Selector:       map[string]string{OwnerLabel: c.namespace, SlotLabel: c.backend.Labels[SlotLabel]},
		IPFamilyPolicy: new(corev1.IPFamilyPolicyPreferDualStack),
		Ports: []corev1.ServicePort{
			{Name: "tcp", Protocol: corev1.ProtocolTCP, Port: FirstCanaryPort, TargetPort: target},
			{Name: "udp", Protocol: corev1.ProtocolUDP, Port: FirstCanaryPort, TargetPort: target},
		},
	}
}

func (c *canary) write(ctx context.Context, spec corev1.ServiceSpec) (*corev1.Service, error) {
	if c.service == "" {
		created, err := c.create(ctx, "canary-", spec)
		if err == nil {
			c.service = created.Name
		}
		return created, err
	}
	patch, err := json.Marshal(map[string]corev1.ServiceSpec{"spec": spec})
	if err != nil {
		return nil, err
	}
	patched, err := c.client.CoreV1().Services(c.namespace).Patch(ctx, c.service, types.MergePatchType, patch, metav1.PatchOptions{})
	if apierrors.IsNotFound(err) {
		c.service = ""
	}
	return patched, err
}

func (c *canary) create(ctx context.Context, prefix string, spec corev1.ServiceSpec) (*corev1.Service, error) {
	meta := metav1.ObjectMeta{GenerateName: prefix, Labels: c.labels(), OwnerReferences: []metav1.OwnerReference{c.owner}}
	return c.client.CoreV1().Services(c.namespace).Create(ctx, &corev1.Service{ObjectMeta: meta, Spec: spec}, metav1.CreateOptions{})
}

// labels are on its Services, from which their EndpointSlices get them.
func (c *canary) labels() labels.Set {
	return labels.Set{OwnerLabel: c.namespace, ComponentLabel: CanaryComponent}
}

// tidy removes the Services of earlier rounds and leaders. Now and then it replaces the backend that the canary has left,
// so that every node must reach a new pod too.
func (c *canary) tidy(ctx context.Context, backends model.Pods, inUse ...string) error {
	services := c.client.CoreV1().Services(c.namespace)
	all, err := services.List(ctx, metav1.ListOptions{LabelSelector: c.labels().String()})
	if err != nil {
		return err
	}
	var failures []error
	for _, service := range all.Items {
		if service.Name != c.service && !slices.Contains(inUse, service.Name) {
			failures = append(failures, services.Delete(ctx, service.Name, metav1.DeleteOptions{}))
		}
	}
	if c.moves == replacingMove && backends.Has(c.left.UID) && len(backends) > spareBackends {
		failures = append(failures, c.client.CoreV1().Pods(c.namespace).Delete(ctx, c.left.Name, metav1.DeleteOptions{}))
	}
	return errors.Join(slices.DeleteFunc(failures, apierrors.IsNotFound)...)
}

// describeService takes only the name and addresses from the API, so that a cluster which changes the rest cannot lower what
// is expected of it.
func describeService(service *corev1.Service, asked corev1.ServiceSpec) model.Service {
	addresses := model.ParseAddresses(service.Spec.ClusterIPs...)
	hasIPv6 := slices.Contains(service.Spec.IPFamilies, corev1.IPv6Protocol)
	described := model.Service{
		Name: service.Name, Selector: asked.Selector, Headless: asked.ClusterIP == corev1.ClusterIPNone,
		ClusterIP: model.IPv4.First(addresses...), ClusterIPv6: model.IPv6.First(addresses...),
		DualStack: hasIPv6, IPv6Only: hasIPv6 && !slices.Contains(service.Spec.IPFamilies, corev1.IPv4Protocol),
	}
	for _, port := range asked.Ports {
		described.Ports = append(described.Ports, model.Port{
			Name: port.Name, Transport: model.Protocol(port.Protocol), Port: uint16(port.Port), TargetPort: uint16(port.TargetPort.IntVal),
		})
	}
	return described
}
