package script

import (
	"fmt"
	"slices"

	"github.com/netdrill/netdrill/framework/fault"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/base/spelling"
)

// Fault is one of the framework's declared faults, and what it is aimed at.
type Fault struct {
	Name string `json:"fault"`
	Node string `json:"node,omitempty"`
	// Backend is in place of Node for a fault that is aimed at a removed pod.
	Backend string `json:"backend,omitempty"`
}

func (f Fault) String() string {
	if f.Declaration().OfRemovedPod != nil {
		return f.Name + " of " + f.Backend
	}
	if f.Node == "" {
		return f.Name
	}
	return f.Name + " on " + f.Node
}

// Faults returns those that the step injects or heals.
func (s Step) Faults() (faults []Fault) {
	for _, action := range s.Actions {
		switch a := action.(type) {
		case Inject:
			faults = append(faults, a.Fault)
		case Heal:
			faults = append(faults, a.Fault)
		}
	}
	return faults
}

// Declaration returns what the framework declares of the fault. It is zero if no fault has the name.
func (f Fault) Declaration() fault.Declaration {
	declared, _ := fault.Lookup(f.Name)
	return declared
}

// Reach returns what the fault leaves unjudged.
func (f Fault) Reach() fault.Reach { return f.Declaration().Reach }

// Recovery returns how long traffic may take to be right once the fault is healed. The fault must be a declared one.
func (f Fault) Recovery(deadlines profile.Deadlines) history.Deadline {
	return f.Declaration().Recovery(deadlines)
}

// Of returns the backend that the fault is aimed at.
func (f Fault) Of() Ref { return parseRef(f.Backend) }

// Gravest returns the fault that reaches furthest of those held on a node, or one that is Momentary if there is none.
func (w *World) Gravest(node string) (gravest Fault) {
	for _, held := range w.Faults {
		if held.Node == node && node != "" && held.Reach() > gravest.Reach() {
			gravest = held
		}
	}
	return gravest
}

// ControllersStopped reports whether a fault is held that stops the controller manager.
func (w *World) ControllersStopped() bool {
	return slices.ContainsFunc(w.Faults, func(held Fault) bool { return held.Reach() == fault.Controllers })
}

func (w *World) requireControllers(refusal string) error {
	if w.ControllersStopped() {
		return fmt.Errorf("%s until %s is healed", refusal, fault.StopControllerManagerName)
	}
	return nil
}

func (w *World) requireKubelet(node string) error {
	if held := w.Gravest(node); held.Reach() >= fault.ItsPods {
		return fmt.Errorf("no backend can start or change on %s until %s is healed", node, held.Name)
	}
	return nil
}

func (w *World) checkNode(node string) error {
	if nodes := w.profile.Nodes.Names(); !slices.Contains(nodes, node) {
		return fmt.Errorf("%s has no node %q; %s", w.profile.Name, node, spelling.Hint(node, nodes))
	}
	return nil
}

func (a Inject) change(w *World) error {
	f := a.Fault
	declared, known := fault.Lookup(f.Name)
	if !known {
		return fmt.Errorf("unknown fault %q; %s", f.Name, spelling.Hint(f.Name, fault.Names()))
	}
	if err := w.checkFaultTarget(f); err != nil {
		return err
	}
	if lack := w.profile.Lacks(declared.Needs); lack != "" {
		return fmt.Errorf("%s %s", f.Name, lack)
	}
	nodeLost := w.Gravest(f.Node).Reach() == fault.ItsNode
	switch {
	case declared.Reach >= fault.ItsPods && slices.Contains(w.profile.Nodes.ControlPlaneNames(), f.Node):
		return fmt.Errorf("%s is only for workers, as the script itself needs the control plane", f.Name)
	case declared.Reach >= fault.ItsPods && w.ControllersStopped(),
		declared.Reach == fault.Controllers && slices.ContainsFunc(w.Faults, func(held Fault) bool { return held.Reach() >= fault.ItsPods }):
		return fmt.Errorf("%s cannot be held with a fault that breaks a node's pods, as nothing would notice their loss or return", fault.StopControllerManagerName)
	case slices.Contains(w.Faults, f):
		return fmt.Errorf("%s is already held", f)
	case declared.NeedsLostNode && !nodeLost:
		return fmt.Errorf("%s is for a node that has been killed or partitioned", f.Name)
	case !declared.NeedsLostNode && nodeLost:
		return fmt.Errorf("%s is lost at this step", f.Node)
	}
	if declared.Reach != fault.Momentary {
		w.Faults = append(w.Faults, f)
	}
	return nil
}

// checkFaultTarget checks that a fault names the node or the removed backend that its declaration asks for.
func (w *World) checkFaultTarget(f Fault) error {
	if f.Declaration().OfRemovedPod != nil {
		if f.Node != "" || !w.removed[f.Of()] {
			return fmt.Errorf("%s takes no node, but a backend that has been removed or has failed", f.Name)
		}
		return nil
	}
	if f.Declaration().OfCluster != nil {
		if f.Node != "" || f.Backend != "" {
			return fmt.Errorf("%s takes no node and no backend", f.Name)
		}
		return nil
	}
	if f.Backend != "" || f.Node == "" {
		return fmt.Errorf("%s takes a node, and no backend", f.Name)
	}
	return w.checkNode(f.Node)
}

func (a Heal) change(w *World) error {
	f := a.Fault
	if declared, known := fault.Lookup(f.Name); known && declared.Reach == fault.Momentary {
		return fmt.Errorf("%s mends itself, and is not healed", f.Name)
	}
	i := slices.Index(w.Faults, f)
	if i < 0 {
		return fmt.Errorf("%s is not held at this step", f)
	}
	for _, later := range w.Faults[i+1:] {
		if later.Node == f.Node && later.Reach() == fault.ItsNode {
			return fmt.Errorf("%s must be healed first", later)
		}
	}
	w.Faults = slices.Delete(w.Faults, i, i+1)
	return nil
}
