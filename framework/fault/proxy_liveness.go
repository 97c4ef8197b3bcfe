package fault

import (
	"context"
	"encoding/json"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/history"
)

// ProxyLiveness gives every node's kube-proxy a liveness probe on /healthz, which restarts them all. It is no fault,
// but like one it must be undone. Its times are whole seconds.
type ProxyLiveness struct {
	Failures        int
	Period, Timeout time.Duration
	// Grace matters, because a wedged process does not act on SIGTERM.
	Grace time.Duration
}

func (ProxyLiveness) String() string { return "giving the proxies a liveness probe" }

// ownProbeAnnotation keeps the probe that a DaemonSet came with, or null, while ours stands in its place.
const ownProbeAnnotation = "netdrill/own-liveness-probe"

// Inject adds the probe.
func (p ProxyLiveness) Inject(ctx context.Context, c *cluster.Cluster) (time.Time, error) {
	return replaceProxies(ctx, c, p.addTo)
}

// Heal puts back the probe that the proxy had, if any.
func (ProxyLiveness) Heal(ctx context.Context, c *cluster.Cluster) (time.Time, error) {
	return replaceProxies(ctx, c, restoreOwnProbe)
}

func (p ProxyLiveness) addTo(set *appsv1.DaemonSet, proxy *corev1.Container) error {
	if !metav1.HasAnnotation(set.ObjectMeta, ownProbeAnnotation) {
		own, err := json.Marshal(proxy.LivenessProbe)
		if err != nil {
			return err
		}
		metav1.SetMetaDataAnnotation(&set.ObjectMeta, ownProbeAnnotation, string(own))
	}
	proxy.LivenessProbe = &corev1.Probe{
		ProbeHandler:                  corev1.ProbeHandler{HTTPGet: &corev1.HTTPGetAction{Path: "/healthz", Port: intstr.FromInt32(cluster.ProxyHealthPort)}},
		FailureThreshold:              int32(p.Failures),
		PeriodSeconds:                 int32(p.Period.Seconds()),
		TimeoutSeconds:                int32(p.Timeout.Seconds()),
		TerminationGracePeriodSeconds: new(int64(p.Grace.Seconds())),
	}
	return nil
}

func restoreOwnProbe(set *appsv1.DaemonSet, proxy *corev1.Container) error {
	own, replaced := set.Annotations[ownProbeAnnotation]
	if !replaced {
		return nil
	}
	delete(set.Annotations, ownProbeAnnotation)
	proxy.LivenessProbe = nil
	return json.Unmarshal([]byte(own), &proxy.LivenessProbe)
}

func replaceProxies(ctx context.Context, c *cluster.Cluster, change cluster.KubeProxyChange) (time.Time, error) {
	if err := c.ChangeKubeProxy(ctx, change); err != nil {
		return time.Time{}, err
	}
	err := c.AwaitKubeProxyRollout(ctx)
	for _, node := range c.Nodes {
		if err == nil {
			err = awaitProxy(ctx, c, node)
		}
	}
	return history.Now(), err
}
