package cluster

import (
	"context"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/netdrill/netdrill/framework/profile"
)

// Versions returns those of the components that the profile knows deviations of, as the cluster runs them.
func (c *Cluster) Versions(ctx context.Context) (profile.Versions, error) {
	versions := profile.Versions{profile.KubernetesComponent: c.Kubernetes}
	if c.KubeProxyVersion != "" {
		versions[profile.KubeProxyComponent] = c.KubeProxyVersion
	}
	if !c.Profile.KnowsDeviationsOf(profile.CiliumComponent) {
		return versions, nil
	}
	api, err := c.API()
	if err != nil {
		return nil, err
	}
	agents, err := api.CoreV1().Pods(c.Profile.CNI.TargetNamespace()).List(ctx, metav1.ListOptions{LabelSelector: "k8s-app=cilium"})
	if err != nil {
		return nil, err
	}
	versions[profile.CiliumComponent] = commonTag(agents.Items)
	return versions, nil
}

// commonTag returns the tag of the image that some pods all run, or "" if they differ, as during an upgrade.
func commonTag(pods []corev1.Pod) (common string) {
	for i, pod := range pods {
		tagged, _, _ := strings.Cut(pod.Spec.Containers[0].Image, "@")
		tag, err := name.NewTag(tagged)
		if err != nil || i > 0 && tag.TagStr() != common {
			return ""
		}
		common = tag.TagStr()
	}
	return common
}
