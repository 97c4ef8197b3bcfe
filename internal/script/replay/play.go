package replay

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	networkingv1 "k8s.io/api/networking/v1"

	"github.com/netdrill/netdrill/framework/drill"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/probe"
	"github.com/netdrill/netdrill/framework/profile"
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
	// probed are the groups whose readiness also depends on a probe, so that it can change while they terminate.
	probed map[script.Ref]bool
	// policed means that the script has NetworkPolicies, and that the cluster enforces them.
	policed bool
	// containers is the most that the script runs at once.
	containers int

	// world is what has been asked for, and accepted. The fields after it are what the cluster made of that.
	world *script.World
	// namespaces are the cluster's names for the script's.
	namespaces      map[string]string
	pods            map[script.Ref]model.Pod
	removed         map[script.Ref]model.Pod
	services        map[script.Ref]*corev1.Service
	slices          map[script.Ref]*discoveryv1.EndpointSlice
	endpoints       map[script.Ref]*script.Endpoints
	policies        map[script.Ref]*networkingv1.NetworkPolicy
	namespaceLabels map[string]map[string]string
	// orders are the ports at which the containers of each kind of pod take them.
	orders   map[design][]int32
	unplaced map[script.Ref]unplaced
	// reapplied means that a controller may be about to replace pods that are still paired with backends.
	reapplied bool
	// abandoned are the slices of Services that have since lost their selectors.
	abandoned []discoveryv1.EndpointSlice
	leases    leases
	outages   []outage
	control   control

	past
	watching
}

// past is what has happened to each Service that its present form does not show.
type past struct {
	// selected and mirrored are those for which Kubernetes may have written slices: from pods, or from Endpoints.
	selected, mirrored map[script.Ref]bool
	// reduced are those that have lost an external address or port.
	reduced map[script.Ref]bool
	// rezoned are those that had a backend on a node when its zone changed.
	rezoned map[script.Ref]bool
	// stale are the keys of those that have changed while the controller manager is stopped.
	stale map[string]bool
	// applied says which of all the writes of Services was the last of each.
	applied map[script.Ref]int
	writes  int
}

// watching is the traffic of a play.
type watching struct {
	number int // of the step under way, from 1
	// stage starts the names of the claims that are being made.
	stage   string
	senders []probe.Sender
	streams []*stream
	// lastRoutes are all that there were when traffic was last judged, and judged the claims that were made then.
	lastRoutes []route
	judged     []claim
	// muted paths have failed, and are not probed again. filled ones have carried a bulk transfer.
	muted, filled map[path]bool
	reversed      map[reverseName]bool
	unchecked     script.Omissions
	// substantial means that some of the script's own traffic has been checked.
	substantial bool
	// withheld means that the script has itself kept a Service's backends from answering.
	withheld bool
}

func (p *Player) newPlay(s script.Script, pace pace) *play {
	stack := p.cluster.Profile
	return &play{
		Player:          p,
		pace:            pace,
		watches:         func(path) bool { return true },
		probed:          s.ChangedWhileTerminating(stack),
		policed:         len(script.StepsWith[script.ApplyPolicy](s)) > 0 && stack.Lacks(profile.NetworkPolicies) == "",
		containers:      s.MostContainers(stack),
		world:           script.NewWorld(stack),
		namespaces:      map[string]string{},
		pods:            map[script.Ref]model.Pod{},
		removed:         map[script.Ref]model.Pod{},
		services:        map[script.Ref]*corev1.Service{},
		slices:          map[script.Ref]*discoveryv1.EndpointSlice{},
		endpoints:       map[script.Ref]*script.Endpoints{},
		policies:        map[script.Ref]*networkingv1.NetworkPolicy{},
		namespaceLabels: map[string]map[string]string{},
		orders:          map[design][]int32{},
		unplaced:        map[script.Ref]unplaced{},
		leases:          leases{},
		past: past{
			selected: map[script.Ref]bool{},
			mirrored: map[script.Ref]bool{},
			reduced:  map[script.Ref]bool{},
			rezoned:  map[script.Ref]bool{},
			stale:    map[string]bool{},
			applied:  map[script.Ref]int{},
		},
		watching: watching{muted: map[path]bool{}, filled: map[path]bool{}, reversed: map[reverseName]bool{}, unchecked: slices.Clone(s.Omissions)},
	}
}

// begin starts the drill, and probes of the control Service. Even after an error, the drill must be ended.
func (p *play) begin(ctx context.Context, id, evidenceDir string) (err error) {
	p.drill, err = drill.Begin(ctx, drill.Config{ID: id, Cluster: p.cluster, EvidenceDir: evidenceDir, Links: p.links})
	if err != nil {
		return err
	}
	if err := p.adoptNamespace(ctx, "", p.drill.Namespace); err != nil {
		return err
	}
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

func (p *play) omit(what, why string) { p.unchecked.Add(script.Unjudged, what, why) }
