package kind

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/base/spelling"
	"github.com/netdrill/netdrill/internal/provider/environment"
)

// findKubeProxy returns an error if the profile says that its objects deploy kube-proxy, and they do not.
func findKubeProxy(p profile.Profile, objects []*unstructured.Unstructured) error {
	wanted := p.KubeProxy.DaemonSet
	var daemonSets []string
	for _, object := range objects {
		if object.GetKind() == "DaemonSet" {
			daemonSets = append(daemonSets, cmp.Or(object.GetNamespace(), p.CNI.TargetNamespace())+"/"+object.GetName())
		}
	}
	switch {
	case wanted == "" || slices.Contains(daemonSets, wanted):
		return nil
	case len(daemonSets) == 0:
		return fmt.Errorf("kubeProxy.daemonSet is %s, and no cni.chart or cni.manifests deploy a DaemonSet", wanted)
	default:
		return fmt.Errorf("kubeProxy.daemonSet: the CNI's objects have no DaemonSet %s; %s", wanted, spelling.Hint(wanted, daemonSets))
	}
}

// configureProxy gives kube-proxy the profile's image, and a share of the processor if it has none. All the nodes share
// a few cores with the probes, so the suite's own load would slow what it is timing.
func (b *boot) configureProxy(ctx context.Context) error {
	return b.cluster.ChangeKubeProxy(ctx, func(set *appsv1.DaemonSet, proxy *corev1.Container) error {
		set.Spec.UpdateStrategy = appsv1.DaemonSetUpdateStrategy{
			Type:          appsv1.RollingUpdateDaemonSetStrategyType,
			RollingUpdate: &appsv1.RollingUpdateDaemonSet{MaxUnavailable: new(intstr.FromString("100%"))},
		}
		if resources := &proxy.Resources; len(resources.Requests) == 0 && len(resources.Limits) == 0 {
			resources.Requests = corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("200m")}
		}
		if b.spec.KubeProxyImage != "" {
			proxy.Image = b.spec.KubeProxyImage
			proxy.ImagePullPolicy = corev1.PullNever
		}
		return nil
	})
}

// examineOwnProxy sees that a profile's own kube-proxy is the one at work, and is set as the profile says. It also reads
// the version that its known deviations go by.
func (b *boot) examineOwnProxy(ctx context.Context) error {
	c := b.cluster
	if !c.Profile.OwnKubeProxy() {
		return nil
	}
	if err := c.AwaitKubeProxyRollout(ctx); err != nil {
		return err
	}
	for _, node := range c.Nodes {
		err := cluster.Await(ctx, "kube-proxy's metrics at 127.0.0.1:10249 on "+node.Name, func(ctx context.Context) error {
			metrics, err := node.ProxyMetrics(ctx)
			c.KubeProxyVersion = releaseOf(metrics)
			return err
		})
		if err != nil {
			return err
		}
	}
	if c.Profile.KubeadmDeploysKubeProxy() { // which has its settings from the profile
		return nil
	}
	return environment.CheckKubeProxy(ctx, c)
}

// releaseOf returns the version in a component's metrics, or "" for a build that was given none and so says v0.0.0.
func releaseOf(metrics cluster.Metrics) string {
	reported := metrics.LabelValue("kubernetes_build_info", "git_version")
	if parsed, err := version.ParseGeneric(reported); err != nil || parsed.Major() == 0 {
		return ""
	}
	return reported
}
