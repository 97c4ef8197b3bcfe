package replay

import (
	"context"
	"slices"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/drill"
	"github.com/netdrill/netdrill/framework/fault"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/internal/script"
)

// outage is a fault that is yet to be healed.
type outage struct {
	script.Fault

	injected *drill.Outage
}

// fault returns the framework's fault that a script's stands for.
func (p *play) fault(f script.Fault) fault.Fault {
	declared := f.Declaration()
	if declared.OfRemovedPod != nil {
		return declared.OfRemovedPod(p.removed[f.Of()])
	}
	if declared.OfCluster != nil {
		return declared.OfCluster()
	}
	return declared.OnNode(f.Node)
}

func (p *play) inject(ctx context.Context, f script.Fault) error {
	// Earlier actions of the step must have reached the node first.
	if _, err := p.awaitBackends(ctx); err != nil {
		return err
	}
	if f.Reach() >= fault.ItsPods {
		p.senders = nil
		p.stop(func(s *stream) bool { return s.client.Node == f.Node })
	}
	injected, err := p.drill.Inject(ctx, p.fault(f))
	p.outages = append(p.outages, outage{f, injected})
	return err
}

func (p *play) heal(ctx context.Context, f script.Fault) error {
	i := slices.IndexFunc(p.outages, func(held outage) bool { return held.Fault == f })
	_, err := p.outages[i].injected.Heal(ctx)
	p.outages = slices.Delete(p.outages, i, i+1)
	stillDown := slices.ContainsFunc(p.outages, func(held outage) bool { return held.Node == f.Node && held.Reach() >= fault.ItsPods })
	if err != nil || f.Reach() < fault.ItsPods || stillDown {
		return err
	}
	p.senders = nil
	for name, pod := range p.pods {
		if pod.Node == f.Node && f.Declaration().RestartsPods {
			pod.Restarts++ // until it has, the API shows an address that it has lost
			p.pods[name] = pod
		}
	}
	return cluster.Await(ctx, f.Node, func(ctx context.Context) error { return p.cluster.NodeReady(ctx, f.Node) })
}

// awaitMomentary waits for the step's faults that mend themselves. Its later actions have met them unmended.
func (p *play) awaitMomentary(ctx context.Context) error {
	for _, held := range slices.Clone(p.outages) {
		if held.Reach() == fault.Momentary {
			if err := p.heal(ctx, held.Fault); err != nil {
				return err
			}
		}
	}
	return nil
}

// noteStale records the Services whose endpoints a step would have had the controller manager change, if that is stopped.
func (p *play) noteStale(c change) {
	if !p.world.ControllersStopped() {
		clear(p.stale)
		return
	}
	for _, state := range append(slices.Clip(c.interim), p.state()) {
		for name := range p.services {
			key := model.Service{Name: name.Name, Namespace: p.qualifier(name.Namespace)}.Key()
			p.stale[key] = p.stale[key] || (p.selected[name] || p.mirrored[name]) && differs(c.before, state, key)
		}
	}
}

// blockingFault returns the held fault that leaves nothing to expect of a path, or one that is Momentary if none does.
func (p *play) blockingFault(state model.State, of path) script.Fault {
	service := serviceIn(state, of.target)
	for _, held := range p.world.Faults {
		selected := len(state.Pods.On(held.Node).Where(service.Selects)) > 0
		written := slices.ContainsFunc(service.Written, func(e model.Endpoint) bool { return e.Pod.Node == held.Node })
		switch reach := held.Reach(); {
		case of.through(held.Node),
			reach == fault.Controllers && p.stale[of.target.Service],
			reach == fault.ItsPods && (selected || written || of.target.Route == model.ByName), // a DNS replica may be there
			reach == fault.ItsNode && (written || selected && service.PublishNotReady):
			return held
		}
	}
	return script.Fault{}
}
