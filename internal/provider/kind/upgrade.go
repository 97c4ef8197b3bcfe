package kind

import (
	"context"
	"errors"
	"os"

	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/base/progress"
	"github.com/netdrill/netdrill/internal/provider"
	"github.com/netdrill/netdrill/internal/provider/health"
)

// Upgrade boots one profile's cluster, and can take it to another's in place. It describes the cluster by the second.
type Upgrade struct {
	*Provider

	target        *Provider
	before, after Spec
	// unfinished is set until the cluster has arrived, and again during a later change.
	unfinished bool
}

var _ provider.Provider = (*Upgrade)(nil)

// NewUpgrade joins two providers that have not been prepared. Their profiles should have one name, which is no other cluster's.
func NewUpgrade(from, to *Provider) *Upgrade {
	return &Upgrade{Provider: from, target: to, unfinished: true}
}

// Profiles returns the two, with their versions as exact as they are known.
func (u *Upgrade) Profiles() (from, to profile.Profile) { return u.profile, u.target.profile }

// Describe returns the cluster as it will be.
func (u *Upgrade) Describe() provider.Description { return u.target.Describe() }

// Prepare also has the second profile take its images from where the first does.
func (u *Upgrade) Prepare(ctx context.Context, log *progress.Log, abort func(error)) error {
	if err := u.Provider.Prepare(ctx, log, abort); err != nil {
		return err
	}
	to := u.target
	to.log = log
	to.engine = u.engine
	to.builder = u.builder
	var err error
	to.images, err = to.builder.Settle(ctx, to.images.Like(u.images))
	if err != nil {
		u.Close()
		return err
	}
	to.profile.Kubernetes = to.images.Version()
	return nil
}

// Provide boots the first profile's cluster, and gives its nodes all that the second will need.
func (u *Upgrade) Provide(ctx context.Context, request provider.Request) (provided provider.Provided, err error) {
	if _, err := u.target.checkMachine(ctx); err != nil {
		return provided, err
	}
	u.after, _, err = u.target.makeImages(ctx, nil)
	if err != nil {
		return provided, err
	}
	provided, err = u.Provider.Provide(ctx, request)
	if err != nil {
		return provided, err
	}
	u.before = u.spec
	return provided, u.log.Step("give the nodes what the upgrade needs", func() error { return u.supply(ctx) })
}

func (u *Upgrade) supply(ctx context.Context) error {
	if forward := (move{from: u.before, to: u.after}); forward.changesVersion() {
		if err := u.supplyKubernetes(ctx); err != nil {
			return err
		}
	}
	return loadEverywhere(ctx, u.cluster, u.after.Images.ForNodes()...)
}

// Watch is the traffic under which a cluster is changed.
type Watch interface {
	// Act records a step.
	Act(what string)
	// Settle returns once the cluster as it now is has been watched for long enough to be judged.
	Settle(context.Context) error
}

// Direction says which of the two profiles a cluster is taken to.
type Direction int

// The directions.
const (
	Forward Direction = iota
	Back
)

func (u *Upgrade) move(direction Direction) move {
	if direction == Back {
		return move{cluster: u.cluster, from: u.after, to: u.before}
	}
	return move{cluster: u.cluster, from: u.before, to: u.after}
}

// Change changes the cluster as its components' documentation says to. With drain, it drains a node even where that does not ask
// for it. Arrive must follow.
func (u *Upgrade) Change(ctx context.Context, direction Direction, drain bool, watch Watch) error {
	u.unfinished = true
	if err := os.Remove(u.slot.file(keptFile)); err != nil { // so that no later run takes it for what it was
		return err
	}
	m := u.move(direction)
	m.drains = drain
	m.watch = watch
	return m.make(ctx)
}

// Arrive describes the cluster by the profile that it was changed to, and proves it healthy. Nothing may use the cluster meanwhile.
func (u *Upgrade) Arrive(ctx context.Context, direction Direction) error {
	m := u.move(direction)
	c := u.cluster
	c.Profile = m.to.Profile
	c.Kubernetes = m.to.Profile.Kubernetes
	if m.changesVersion() {
		if err := m.restoreAddOns(ctx); err != nil {
			return err
		}
	}
	err := health.Prove(ctx, c)
	if err != nil {
		return err
	}
	for i := range c.Nodes {
		node := &c.Nodes[i]
		node.ProxyProcess = c.Profile.Proxy().Process
		node.Addresses, err = node.CurrentAddresses(ctx)
		if err != nil {
			return err
		}
	}
	u.unfinished = false
	return u.slot.writeKept(Spec{}, c) // which no run asks for, as it was not booted so
}

// ProveHealthy also keeps scenarios off a cluster that was changed only in part.
func (u *Upgrade) ProveHealthy(ctx context.Context) error {
	if u.unfinished {
		return errors.New("the change was not completed")
	}
	return u.Provider.ProveHealthy(ctx)
}
