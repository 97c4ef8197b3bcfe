package existing

import (
	"context"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/profile"
)

const (
	defaultName = "existing"
	// usualDNSCache is how long most Corefiles have answers cached.
	usualDNSCache = 30 * time.Second
)

// DefaultProfile is for a cluster of which the user says nothing: Kubernetes' own timings, and its own bugs, none of
// which need show.
func DefaultProfile() (profile.Profile, error) {
	p, err := profile.Load("stock-flannel-iptables")
	p.Name = defaultName
	p.Extends = ""
	for i := range p.KnownDeviations {
		p.KnownDeviations[i].Intermittent = true
	}
	return p, err
}

// adapt corrects the default profile where the cluster is not as kubeadm would have made it.
func adapt(ctx context.Context, api *cluster.API, p *profile.Profile) {
	if _, err := api.AppsV1().DaemonSets(metav1.NamespaceSystem).Get(ctx, "kube-proxy", metav1.GetOptions{}); apierrors.IsNotFound(err) {
		p.ProxyMode = profile.NoKubeProxy // whose bugs excuse no other proxy
	}
	var corefile string
	if dns, err := api.CoreV1().ConfigMaps(metav1.NamespaceSystem).Get(ctx, "coredns", metav1.GetOptions{}); err == nil {
		corefile = dns.Data["Corefile"]
	}
	allowForCache(p, corefile)
}

// allowForCache gives answers the time to expire, unless a Corefile shows that none in the cluster's zone is cached.
func allowForCache(p *profile.Profile, corefile string) {
	if !strings.Contains(corefile, "disable success cluster.local") || !strings.Contains(corefile, "disable denial cluster.local") {
		p.Limits.DNS = p.Deadlines().Programming.Limit + usualDNSCache
	}
}
