package replay

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"

	"github.com/netdrill/netdrill/framework/drill"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/probe"
	"github.com/netdrill/netdrill/internal/script"
)

// play is one script being played, as a drill.
type play struct {
	*Player
	drill *drill.Drill
	pace  pace
	// watches picks the paths that are probed.
	watches func(path) bool
	// familiar, if it is set, picks the failures that are not waited out.
	familiar func(Failure) bool

	// world is what has been asked for, and accepted. The fields after it are what the cluster made of that.
	world *script.World
	// namespaces are the cluster's names for the script's.
	namespaces map[string]string
	pods       map[script.Ref]model.Pod
	removed    map[script.Ref]model.Pod
	services   map[script.Ref]*corev1.Service
	slices     map[script.Ref]*discoveryv1.EndpointSlice
	// selected are the Services for which Kubernetes may have written slices.
	selected map[script.Ref]bool
	// abandoned are the slices of Services that have since lost their selectors.
	abandoned []discoveryv1.EndpointSlice
	// reduced are the Services that have at some time lost an external address or port.
	reduced map[script.Ref]bool
	leases  leases
	outages []outage
	control control

	number  int // of the step under way, from 1
	senders []probe.Sender
	streams []*stream
	// muted paths have failed, and are not probed again.
	muted     map[path]bool
	unchecked []script.Omission
	// substantial means that some of the script's own traffic has been checked.
	substantial bool
	// withheld means that the script has itself kept a Service's backends from answering.
	withheld bool
}

func (p *Player) newPlay(pace pace) *play {
	return &play{
		Player:   p,
		pace:     pace,
		watches:  func(path) bool { return true },
		world:    script.NewWorld(p.cluster.Profile),
		pods:     map[script.Ref]model.Pod{},
		removed:  map[script.Ref]model.Pod{},
		services: map[script.Ref]*corev1.Service{},
		slices:   map[script.Ref]*discoveryv1.EndpointSlice{},
		selected: map[script.Ref]bool{},
		reduced:  map[script.Ref]bool{},
		leases:   leases{},
		muted:    map[path]bool{},
	}
}

// begin starts the drill, and probes of the control Service. Even after an error, the drill must be ended.
func (p *play) begin(ctx context.Context, id, evidenceDir string) (err error) {
	p.drill, err = drill.Begin(ctx, drill.Config{ID: id, Cluster: p.cluster, EvidenceDir: evidenceDir, Links: p.links})
	if err != nil {
		return err
	}
	p.namespaces = map[string]string{"": p.drill.Namespace}
	p.drill.OnCleanUp(func(ctx context.Context) error {
		for name := range p.pods {
			p.dismiss(ctx, name)
		}
		return nil
	})
	if err := p.findSenders(ctx); err != nil {
		return fmt.Errorf("could not reach the clients: %w", err)
	}
	if err := p.createControl(ctx); err != nil {
		return fmt.Errorf("could not create the control Service: %w", err)
	}
	return nil
}

func (p *play) omit(what, why string) {
	if omission := (script.Omission{What: what, Why: why}); !slices.Contains(p.unchecked, omission) {
		p.unchecked = append(p.unchecked, omission)
	}
}
