package existing

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/kube"
	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/base/progress"
	"github.com/netdrill/netdrill/internal/provider"
	"github.com/netdrill/netdrill/internal/provider/environment"
	"github.com/netdrill/netdrill/internal/report"
)

// Name is this provider's.
const Name provider.Name = "existing"

// Provider uses a cluster that is already there.
type Provider struct {
	target Target
	// reference is the profile as the user named it.
	reference string
	server    string
	profile   profile.Profile
	log       *progress.Log
	cluster   *cluster.Cluster
}

var _ provider.Provider = (*Provider)(nil)

// New checks a target against its kubeconfig, and sends no request. reference is how the user named the profile.
func New(target Target, p profile.Profile, reference string) (*Provider, error) {
	if target.AgentImage == "" {
		return nil, errors.New("--kubeconfig needs --agent-image, which the nodes can pull; `netdrill agent-image` makes it")
	}
	if target.NoNodePorts && target.LoadBalancers {
		return nil, errors.New("a load balancer has node ports, so --load-balancers cannot go with --no-node-ports")
	}
	target, server, err := target.Resolve()
	if err != nil {
		return nil, err
	}
	return &Provider{target: target, reference: reference, server: server, profile: p}, nil
}

// Describe returns a cluster that offers only what the user allows.
func (p *Provider) Describe() provider.Description {
	return provider.Description{
		Provider: Name,
		Profile:  p.profile,
		Offers:   p.target.Offers(),
		Images:   report.ExistingCluster,
		Flags: []provider.Flag{
			{Name: "kubeconfig", Value: p.target.Kubeconfig},
			{Name: "context", Value: p.target.Context},
			{Name: "agent-image", Value: p.target.AgentImage},
			{Name: "nodes", Value: strings.Join(p.target.Nodes, ",")},
			{Name: "profile", Value: p.reference},
			{Name: "no-node-ports", On: p.target.NoNodePorts},
			{Name: "load-balancers", On: p.target.LoadBalancers},
		},
		Environment: map[string]string{"context": p.target.Context},
	}
}

// Prepare says which cluster is about to be used, before the first request to it, and then only reads.
func (p *Provider) Prepare(ctx context.Context, log *progress.Log, _ func(error)) error {
	p.log = log
	log.Printf("using the existing cluster of the context %q, at %s", p.target.Context, p.server)
	c, err := survey(ctx, p.target, p.profile)
	if err != nil {
		return fmt.Errorf("the context %q: %w", p.target.Context, err)
	}
	p.cluster = c
	p.profile = c.Profile
	log.Printf("its clients go on %d nodes and its backends on %s, in new namespaces with the label %s",
		len(c.Nodes), strings.Join(c.BackendNodeNames(), ", "), kube.RunSelector(c))
	return nil
}

// Provide starts the clients.
func (p *Provider) Provide(ctx context.Context, _ provider.Request) (provider.Provided, error) {
	began := time.Now()
	err := p.log.Step("start the clients", func() error { return startClients(ctx, p.log, p.cluster, p.target) })
	provided := provider.Provided{Took: time.Since(began), Reused: true}
	if err != nil {
		return provided, err
	}
	provided.Cluster = p.cluster
	provided.Stays = true
	provided.Facts = environment.Read(ctx, p.cluster)
	return provided, nil
}

// ProveHealthy is an error, as nothing may break this cluster.
func (*Provider) ProveHealthy(context.Context) error {
	return errors.New("a scenario has disturbed a cluster that others use")
}

// Failed does nothing.
func (*Provider) Failed(context.Context) error { return nil }

// Release removes the run's namespaces.
func (p *Provider) Release(ctx context.Context) error {
	return p.log.Step("remove this run's namespaces", func() error { return removeNamespaces(ctx, p.cluster) })
}

// Close does nothing, as runs may share the cluster.
func (*Provider) Close() {}
