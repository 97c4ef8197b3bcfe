package replay

import (
	"cmp"
	"context"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/diagnosis/evidence"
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
		protocol, address := script.Protocol(port.Protocol), fmt.Sprint(":", port.Port)
		if !slices.Contains(listening[protocol], address) {
			listening[protocol] = append(listening[protocol], address)
		}
		ports = append(ports, corev1.ContainerPort{Name: port.Name, ContainerPort: port.Port, Protocol: protocol})
	}
	own := func(name, path string) corev1.EnvVar {
		return corev1.EnvVar{Name: name, ValueFrom: &corev1.EnvVarSource{FieldRef: &corev1.ObjectFieldSelector{FieldPath: path}}}
	}
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: b.Ref().Name, Labels: b.Labels},
		Spec: corev1.PodSpec{
			NodeName: b.Node, Hostname: b.Ref().Name, Subdomain: b.Subdomain,
			AutomountServiceAccountToken: new(false), EnableServiceLinks: new(false), TerminationGracePeriodSeconds: new(int64(1)),
			ReadinessGates: []corev1.PodReadinessGate{{ConditionType: readinessGate}},
			// Only the script takes a backend away.
			Tolerations: []corev1.Toleration{{Operator: corev1.TolerationOpExists}},
			Containers: []corev1.Container{{
				Name: "agent", Image: p.cluster.AgentImage, ImagePullPolicy: corev1.PullIfNotPresent, Ports: ports,
				Args: []string{
					"serve", fmt.Sprint("--http=:", ordersPort(b)), "--linger=" + linger.String(),
					"--tcp=" + strings.Join(listening[corev1.ProtocolTCP], ","), "--udp=" + strings.Join(listening[corev1.ProtocolUDP], ","),
				},
				Env: []corev1.EnvVar{
					{Name: "APP", Value: b.Group.Name},
					own("POD_NAME", "metadata.name"), own("POD_UID", "metadata.uid"),
					own("POD_NAMESPACE", "metadata.namespace"), own("NODE_NAME", "spec.nodeName"),
				},
				// Without a request, a busy node would starve the pod, and that would look like a lost packet.
				Resources: corev1.ResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("25m")}},
			}},
		},
	}
}

func (p *play) start(ctx context.Context, b script.Backend) error {
	namespace, err := p.namespace(ctx, b.Group.Namespace)
	if err != nil {
		return err
	}
	var created *corev1.Pod
	waited := cluster.Await(ctx, "the namespace's service account", func(ctx context.Context) error {
		if created, err = p.api.CoreV1().Pods(namespace).Create(ctx, p.pod(b), metav1.CreateOptions{}); apierrors.IsForbidden(err) {
			return err
		}
		return nil
	})
	if err = cmp.Or(waited, err); err != nil {
		return err
	}
	p.pods[b.Ref()] = model.Pod{UID: string(created.UID)}
	if !b.Ready {
		return nil
	}
	return p.setReady(ctx, b.Ref(), true)
}

func (p *play) setReady(ctx context.Context, name script.Ref, ready bool) error {
	status := map[bool]corev1.ConditionStatus{true: corev1.ConditionTrue, false: corev1.ConditionFalse}[ready]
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

// dismiss ends a terminating backend. Kubelet cannot: it does not shorten a grace period that has begun.
func (p *play) dismiss(ctx context.Context, name script.Ref) {
	backend := p.world.Backends[name]
	if node, err := p.cluster.Node(backend.Node); err == nil && backend.Terminating {
		orders := netip.AddrPortFrom(p.pods[name].Address, uint16(ordersPort(backend)))
		_ = node.Put(ctx, fmt.Sprintf("http://%s/dismissed", orders)) // it may exit before it replies
	}
}

// awaitBackends waits until the API shows each backend as the script has it, and returns since when that is so, or
// else the time of the call.
func (p *play) awaitBackends(ctx context.Context) (at time.Time, err error) {
	called := history.Now()
	err = cluster.Await(ctx, "the backends", func(context.Context) error {
		h := p.recorder.Snapshot()
		var whole bool
		if at, whole = h.When(called, func(view history.View) bool { return p.lagging(view.Pods()) == nil }); !whole {
			return p.lagging(h.ViewAt(h.Ended).Pods())
		}
		for _, shown := range h.ViewAt(at).Pods() {
			for name, pod := range p.pods {
				if pod.UID == shown.UID {
					p.pods[name] = shown
				}
			}
		}
		return nil
	})
	return at, evidence.WithLastWarning(ctx, p.api, err, p.made...)
}

// lagging names a backend that is not yet as it should be, on a node without a fault that would explain that.
func (p *play) lagging(shown model.Pods) error {
	for name, backend := range p.world.Backends {
		known := p.pods[name]
		i := slices.IndexFunc(shown, func(pod model.Pod) bool { return pod.UID == known.UID })
		switch {
		case p.world.Gravest(backend.Node).Reach() >= script.ItsPods:
		case i < 0 || len(shown[i].Addresses()) < len(p.cluster.Families()) || shown[i].Restarts < known.Restarts:
			return fmt.Errorf("%s is not running", name)
		case shown[i].Ready != backend.Ready || shown[i].Terminating != backend.Terminating:
			return fmt.Errorf("the conditions of %s have not changed", name)
		}
	}
	return nil
}
