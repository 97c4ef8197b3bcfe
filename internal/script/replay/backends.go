package replay

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/netdrill/netdrill/fixtures"
	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/drill"
	"github.com/netdrill/netdrill/framework/fault"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/internal/script"
)

const (
	// readinessGate is all that a backend's readiness depends on. Unlike a probe, it costs nothing, and acts at once.
	readinessGate = "netdrill.test/ready"
	// linger is how long a terminating backend serves on, if it is not removed.
	linger = time.Hour
)

// ordersPort is where a backend is told to stop lingering.
func ordersPort(b script.Backend) int32 {
	port := int32(32999)
	for b.Listens(corev1.ProtocolTCP, port) {
		port--
	}
	return port
}

func (p *play) pod(b script.Backend) *corev1.Pod {
	listening := map[corev1.Protocol][]string{}
	var ports []corev1.ContainerPort
	for _, port := range b.Ports {
		protocol := script.Protocol(port.Protocol)
		address := fmt.Sprint(":", port.Port)
		if !slices.Contains(listening[protocol], address) {
			listening[protocol] = append(listening[protocol], address)
		}
		ports = append(ports, corev1.ContainerPort{Name: port.Name, ContainerPort: port.Port, Protocol: protocol})
	}
	pod := fixtures.Backend{
		Image: p.cluster.AgentImage,
		App:   b.Group.Name,
		Busy:  slices.Contains(p.cluster.Profile.Nodes.ControlPlaneNames(), b.Node),
		Flags: []string{
			fmt.Sprint("--http=:", ordersPort(b)),
			"--linger=" + linger.String(),
			"--tcp=" + strings.Join(listening[corev1.ProtocolTCP], ","),
			"--udp=" + strings.Join(listening[corev1.ProtocolUDP], ","),
		},
	}.PodSpec()
	pod.Containers[0].Ports = ports
	pod.NodeName = b.Node
	pod.Hostname = b.Ref().Name
	pod.Subdomain = b.Subdomain
	pod.TerminationGracePeriodSeconds = new(int64(1))
	pod.ReadinessGates = []corev1.PodReadinessGate{{ConditionType: readinessGate}}
	pod.Tolerations = []corev1.Toleration{{Operator: corev1.TolerationOpExists}} // only the script takes a backend away
	return &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: b.Ref().Name, Labels: b.Labels}, Spec: pod}
}

func (p *play) start(ctx context.Context, b script.Backend) error {
	namespace, err := p.namespace(ctx, b.Group.Namespace)
	if err != nil {
		return err
	}
	var created *corev1.Pod
	waited := cluster.Await(ctx, "the namespace's service account", func(ctx context.Context) error {
		created, err = p.api.CoreV1().Pods(namespace).Create(ctx, p.pod(b), metav1.CreateOptions{})
		if apierrors.IsForbidden(err) {
			return err
		}
		return nil
	})
	if err := cmp.Or(waited, err); err != nil {
		return err
	}
	p.pods[b.Ref()] = model.Pod{UID: string(created.UID)}
	if !b.Ready {
		return nil
	}
	return p.setReady(ctx, b.Ref(), true)
}

func (p *play) setReady(ctx context.Context, name script.Ref, ready bool) error {
	status := corev1.ConditionFalse
	if ready {
		status = corev1.ConditionTrue
	}
	patch := fmt.Appendf(nil, `{"status": {"conditions": [{"type": %q, "status": %q}]}}`, readinessGate, status)
	_, err := p.api.CoreV1().Pods(p.namespaces[name.Namespace]).Patch(ctx, name.Name, types.StrategicMergePatchType, patch, metav1.PatchOptions{}, "status")
	return err
}

func (p *play) terminate(ctx context.Context, name script.Ref) error {
	// Kubelet will not start a pod that is terminating, nor heed its gate.
	if _, err := p.awaitBackends(ctx); err != nil {
		return err
	}
	return p.deletePod(ctx, name, linger)
}

func (p *play) remove(ctx context.Context, name script.Ref) error {
	if err := p.deletePod(ctx, name, 0); err != nil {
		return err
	}
	p.dismiss(ctx, name)
	p.removed[name] = p.pods[name]
	delete(p.pods, name)
	return nil
}

func (p *play) deletePod(ctx context.Context, name script.Ref, grace time.Duration) error {
	return p.api.CoreV1().Pods(p.namespaces[name.Namespace]).Delete(ctx, name.Name, metav1.DeleteOptions{GracePeriodSeconds: new(int64(grace.Seconds()))})
}

// dismiss ends a backend if it is terminating.
func (p *play) dismiss(ctx context.Context, name script.Ref) {
	if backend := p.world.Backends[name]; backend.Terminating {
		p.drill.Dismiss(ctx, drill.Backend{Namespace: p.namespaces[name.Namespace], Pod: p.pods[name], Port: uint16(ordersPort(backend))})
	}
}

// awaitBackends waits until the API shows each backend as the script has it, and returns since when that is so, or
// else the time of the call.
func (p *play) awaitBackends(ctx context.Context) (time.Time, error) {
	at, err := p.drill.AwaitView(ctx, "the backends", history.Now(), func(view history.View) error { return p.lagging(view.Pods()) })
	if err != nil {
		return at, err
	}
	for _, shown := range p.drill.Recorder.Snapshot().ViewAt(at).Pods() {
		for name, pod := range p.pods {
			if pod.UID == shown.UID {
				p.pods[name] = shown
			}
		}
	}
	return at, nil
}

// lagging names a backend that is not yet as it should be, on a node without a fault that would explain that.
func (p *play) lagging(shown model.Pods) error {
	for name, backend := range p.world.Backends {
		known := p.pods[name]
		i := slices.IndexFunc(shown, func(pod model.Pod) bool { return pod.UID == known.UID })
		switch {
		case p.world.Gravest(backend.Node).Reach() >= fault.ItsPods:
		case i < 0 || len(shown[i].Addresses()) < len(p.cluster.Families()) || shown[i].Restarts < known.Restarts:
			return fmt.Errorf("%s is not running", name)
		case shown[i].Ready != backend.Ready || shown[i].Terminating != backend.Terminating:
			return fmt.Errorf("the conditions of %s have not changed", name)
		}
	}
	return nil
}
