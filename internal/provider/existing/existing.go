// Package existing makes a user's own cluster ready for the scenarios that disturb nothing. It writes only to
// namespaces that it has made, and removes them again.
package existing

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/base/spelling"
)

const (
	surveyTimeout = 20 * time.Second
	oldest        = "1.30"
)

// Target is the cluster as the user named it. It is zero for a run that boots its own.
type Target struct {
	Kubeconfig string
	// Context is empty for the file's current one.
	Context    string
	AgentImage string
	// Nodes are empty for every node that can run a client.
	Nodes []string
	// NoNodePorts forbids Services of that type, and LoadBalancers allows those.
	NoNodePorts, LoadBalancers bool
}

// Offers returns what a run may do there.
func (t Target) Offers() cluster.Offers {
	return cluster.Offers{NodePorts: !t.NoNodePorts, LoadBalancers: t.LoadBalancers}
}

// Resolve returns the target with its context named, and that context's server. It only reads the file.
func (t Target) Resolve() (resolved Target, server string, err error) {
	file, err := clientcmd.LoadFromFile(t.Kubeconfig)
	if err != nil {
		return t, "", fmt.Errorf("cannot read the kubeconfig %s: %w", t.Kubeconfig, err)
	}
	t.Context = cmp.Or(t.Context, file.CurrentContext)
	chosen := file.Contexts[t.Context]
	switch {
	case len(file.Contexts) == 0:
		return t, "", fmt.Errorf("the kubeconfig %s has no context", t.Kubeconfig)
	case chosen == nil || t.Context == "":
		return t, "", fmt.Errorf("the kubeconfig %s has no context %q, so give --context; %s",
			t.Kubeconfig, t.Context, spelling.Hint(t.Context, slices.Sorted(maps.Keys(file.Contexts))))
	case file.Clusters[chosen.Cluster] == nil || file.Clusters[chosen.Cluster].Server == "":
		return t, "", fmt.Errorf("the kubeconfig %s has no server for the context %q", t.Kubeconfig, t.Context)
	}
	t.Kubeconfig, err = filepath.Abs(t.Kubeconfig)
	return t, file.Clusters[chosen.Cluster].Server, err
}

// survey describes a resolved target. It changes nothing.
func survey(ctx context.Context, t Target, p profile.Profile) (*cluster.Cluster, error) {
	ctx, cancel := cluster.WithTimeout(ctx, surveyTimeout)
	defer cancel()
	// Runs may share the cluster, so each has a name, and clients, of its own.
	name := cluster.ScenarioNamespacePrefix + "run-" + strings.ToLower(rand.Text()[:8])
	c := &cluster.Cluster{
		Name: name, ClientNamespace: name, MostBackendNodes: mostBackendNodes,
		Kubeconfig: t.Kubeconfig, Context: t.Context, AgentImage: t.AgentImage, Profile: p, Offers: t.Offers(),
	}
	api, err := c.API()
	if err != nil {
		return nil, err
	}
	info, err := api.Discovery().ServerVersionWithContext(ctx)
	if err != nil {
		return nil, fmt.Errorf("the API server does not answer: %w", err)
	}
	release, err := version.ParseGeneric(info.GitVersion) // which drops a provider's suffix
	if err != nil || release.LessThan(version.MustParseGeneric(oldest)) {
		return nil, fmt.Errorf("it runs Kubernetes %q, and the oldest release that netdrill knows is %s", info.GitVersion, oldest)
	}
	c.Kubernetes = "v" + release.String()
	c.Profile.Kubernetes = c.Kubernetes

	// A Service that asks for no family gets the cluster's first, as the API server's own did.
	own, err := c.APIService(ctx)
	if err != nil {
		return nil, err
	}
	c.Profile.IPFamily = profile.IPv4
	if own.Addr().Is6() {
		c.Profile.IPFamily = profile.IPv6
	}

	nodes, err := api.CoreV1().Nodes().List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, err
	}
	if err := choose(c, nodes.Items, t.Nodes); err != nil {
		return nil, err
	}
	if p.Name == defaultName {
		adaptToProxy(ctx, api, &c.Profile)
	}
	return c, nil
}
