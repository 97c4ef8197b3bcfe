// Package replay plays scripts on a cluster. After each step it claims, of every address from every vantage, whatever
// the model expects.
package replay

import (
	"context"
	"net/netip"
	"sync"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/probe"
)

// Player plays scripts on one cluster, any number at once.
type Player struct {
	cluster *cluster.Cluster
	api     *cluster.API
	// objects writes those of any kind.
	objects client.Client
	// links is what each play's prober is forked from.
	links          *probe.Prober
	resolver       netip.AddrPort
	externalIPsOff bool
	pools          pools
	// turn is held for each step, and held alone for one with a fault, which would make the others' steps late.
	turn sync.RWMutex
}

// NewPlayer returns a player, which must be closed.
func NewPlayer(ctx context.Context, c *cluster.Cluster) (*Player, error) {
	api, err := c.API()
	if err != nil {
		return nil, err
	}
	resolver, err := c.DNSService(ctx)
	if err != nil {
		return nil, err
	}
	externalIPsOff, err := c.ExternalIPsOff(ctx)
	if err != nil {
		return nil, err
	}
	objects, err := client.New(api.RESTConfig(), client.Options{})
	if err != nil {
		return nil, err
	}
	return &Player{cluster: c, api: api, objects: objects, links: probe.New(c, nil), resolver: resolver, externalIPsOff: externalIPsOff, pools: newPools()}, nil
}

// Close ends its connections to the clients.
func (p *Player) Close() { p.links.Close() }
