// Package replay plays scripts on a cluster. After each step it claims, of every address from every vantage, whatever
// the model expects.
package replay

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/kube"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/probe"
	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/script"
)

const cleanUpTimeout = 3 * time.Minute

// Player plays scripts on one cluster, any number at once.
type Player struct {
	cluster *cluster.Cluster
	api     *cluster.API
	// links is what each play's prober is forked from.
	links          *probe.Prober
	resolver       netip.AddrPort
	externalIPsOff bool
	versions       profile.Versions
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
	p := &Player{cluster: c, api: api, links: probe.New(c, nil), pools: newPools()}
	if p.resolver, err = c.DNSService(ctx); err != nil {
		return nil, err
	}
	if p.versions, err = c.Versions(ctx); err != nil {
		return nil, err
	}
	p.externalIPsOff, err = c.ExternalIPsOff(ctx)
	return p, err
}

// Close ends its connections to the clients.
func (p *Player) Close() { p.links.Close() }

// play is one script being played.
type play struct {
	*Player

	pace     pace
	watches  func(path) bool
	familiar func(Failure) bool
	recorder *history.Recorder
	watcher  *kube.Watcher
	prober   *probe.Prober
	log      func(format string, args ...any)

	// world is what has been asked for, and accepted. What follows it is what the cluster made of that.
	world      *script.World
	namespaces map[string]string
	made       []string
	pods       map[script.Ref]model.Pod
	removed    map[script.Ref]model.Pod
	services   map[script.Ref]*corev1.Service
	slices     map[script.Ref]*discoveryv1.EndpointSlice
	// selected are the Services for which Kubernetes may have written slices.
	selected map[script.Ref]bool
	// abandoned are the slices of those that have since lost their selectors.
	abandoned []discoveryv1.EndpointSlice
	// reduced are those that have at some time lost an external address or port.
	reduced map[script.Ref]bool
	leases  leases
	outages []outage
	control control

	number  int // of the step under way, from 1
	senders []probe.Sender
	streams []*stream
	// muted paths have failed, and are not probed again.
	muted map[path]bool
	// claims stay here until the history is complete, as each is given its end only by the next step.
	claims     []history.Claim
	deviations []history.Deviation
	diagnoses  []history.Diagnosis
	unchecked  []script.Omission
	// substantial means that some of the script's own traffic has been checked.
	substantial bool
	// withheld means that the script has itself kept a Service's backends from answering.
	withheld bool
}

func (p *Player) newPlay(ctx context.Context, id string, pace pace) *play {
	recorder := history.NewRecorder(id, p.cluster.Profile.Timings.SyncPeriod)
	return &play{
		Player: p, pace: pace, watches: func(path) bool { return true }, log: func(string, ...any) {},
		recorder: recorder, watcher: kube.New(ctx, p.api, recorder), prober: p.links.Fork(recorder),
		world: script.NewWorld(p.cluster.Profile), namespaces: map[string]string{},
		pods: map[script.Ref]model.Pod{}, removed: map[script.Ref]model.Pod{},
		services: map[script.Ref]*corev1.Service{}, slices: map[script.Ref]*discoveryv1.EndpointSlice{}, selected: map[script.Ref]bool{},
		leases: leases{}, muted: map[path]bool{}, reduced: map[script.Ref]bool{},
	}
}

func (p *play) setUp(ctx context.Context) error {
	p.watcher.Load()
	if _, err := p.namespace(ctx, ""); err != nil {
		return err
	}
	if err := p.findSenders(ctx); err != nil {
		return err
	}
	return p.createControl(ctx)
}

func (p *play) snapshot() *history.History {
	h := p.recorder.Snapshot()
	h.Claims, h.Deviations = slices.Clone(p.claims), slices.Clip(p.deviations)
	return h
}

func (p *play) omit(what, why string) {
	if omission := (script.Omission{What: what, Why: why}); !slices.Contains(p.unchecked, omission) {
		p.unchecked = append(p.unchecked, omission)
	}
}

func (p *play) stopRecording() {
	p.prober.Close()
	p.watcher.Stop()
}

// cleanUp heals what is still broken, last first, and removes all that the script made, even if ctx has ended.
func (p *play) cleanUp(ctx context.Context) error {
	ctx, cancel := cluster.WithTimeout(context.WithoutCancel(ctx), cleanUpTimeout)
	defer cancel()
	var failures []error
	for _, held := range slices.Backward(p.outages) {
		if _, err := held.fault.Heal(ctx, p.cluster); err != nil {
			failures = append(failures, fmt.Errorf("healing %s: %w", held.Fault, err))
		}
	}
	for name := range p.pods {
		p.dismiss(ctx, name)
	}
	for _, namespace := range p.made {
		failures = append(failures, p.clear(ctx, namespace))
	}
	p.leases.release()
	return errors.Join(failures...)
}
