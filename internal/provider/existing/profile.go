package existing

import (
	"cmp"
	"context"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/model"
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

// adaptToProxy corrects the default profile for a cluster without kube-proxy.
func adaptToProxy(ctx context.Context, api *cluster.API, p *profile.Profile) {
	if _, err := api.AppsV1().DaemonSets(metav1.NamespaceSystem).Get(ctx, "kube-proxy", metav1.GetOptions{}); apierrors.IsNotFound(err) {
		p.ProxyMode = profile.NoKubeProxy // whose bugs excuse no other proxy
	}
}

// readCorefile returns "" for a cluster that has none under the usual name.
func readCorefile(ctx context.Context, api *cluster.API, dns cluster.DNS) string {
	namespace, _ := dns.Replicas()
	settings, err := api.CoreV1().ConfigMaps(namespace).Get(ctx, "coredns", metav1.GetOptions{})
	if err != nil {
		return ""
	}
	return settings.Data["Corefile"]
}

// allowForCache gives answers the time to expire, unless a Corefile shows that none in the cluster's zone is cached.
func allowForCache(p *profile.Profile, corefile string, domain model.Domain) {
	zone := string(cmp.Or(domain, model.UsualDomain))
	if !strings.Contains(corefile, "disable success "+zone) || !strings.Contains(corefile, "disable denial "+zone) {
		p.Limits.DNS = p.Deadlines().Programming.Limit + usualDNSCache
	}
}
