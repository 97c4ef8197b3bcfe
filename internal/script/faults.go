package script

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/netdrill/netdrill/framework/fault"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/base/spelling"
)

// Fault is one of the framework's faults, and where it strikes.
type Fault struct {
	Name string `json:"fault"`
	Node string `json:"node,omitempty"`
	// Backend is in place of Node for ReuseAddress.
	Backend string `json:"backend,omitempty"`
}

func (f Fault) String() string {
	if f.Name == ReuseAddress {
		return f.Name + " of " + f.Backend
	}
	return f.Name + " on " + f.Node
}

// Reach is what a fault does to the traffic that can be judged, for as long as it is held.
type Reach int

// The reaches.
const (
	// Momentary faults mend themselves, and are never held.
	Momentary Reach = iota
	// ItsProxy leaves out what the node's proxy routes.
	ItsProxy
	// ItsPods leaves out that, and every Service with a backend on the node, whose readiness is then anyone's guess.
	ItsPods
	// ItsNode loses the node. The Services that select its pods must drop them.
	ItsNode
)

// The faults that other packages name.
const (
	RestartProxy = "restart-proxy"
	ReuseAddress = "reuse-address"
	KillNode     = "kill-node"
)

const (
	blockRuleWrites  = "block-rule-writes"
	cutProxyFromAPI  = "cut-proxy-from-api"
	markOutOfService = "mark-out-of-service"
	partitionNode    = "partition-node"
	silenceKubelet   = "silence-kubelet"
)

type faultKind struct {
	make  func(node string) fault.Fault
	reach Reach
	needs profile.Capability
}

var faultKinds = map[string]faultKind{
	RestartProxy:        {fault.RestartProxy, Momentary, profile.ProxyProcess},
	"restart-kubelet":   {fault.RestartKubelet, Momentary, profile.NodeShell},
	ReuseAddress:        {nil, Momentary, profile.NodeShell},
	"freeze-proxy":      {fault.FreezeProxy, ItsProxy, profile.ProxyProcess},
	cutProxyFromAPI:     {fault.CutProxyFromAPI, ItsProxy, profile.ProxyProcess},
	blockRuleWrites:     {fault.BlockRuleWrites, ItsProxy, profile.KubeProxy},
	"flush-rules":       {fault.FlushRules, ItsProxy, profile.KubeProxy},
	silenceKubelet:      {fault.SilenceKubelet, ItsPods, profile.NodeShell},
	"stop-runtime":      {fault.StopRuntime, ItsPods, profile.NodeShell},
	"break-pod-network": {fault.BreakPodNetwork, ItsPods, profile.NodeShell},
	"break-local-path":  {fault.BreakLocalPath, ItsPods, profile.NodeShell},
	KillNode:            {fault.KillNode, ItsNode, profile.NodeShell},
	partitionNode:       {fault.PartitionNode, ItsNode, profile.NodeShell},
	markOutOfService:    {fault.MarkOutOfService, ItsNode, profile.NodeShell},
}

// FaultNames returns those of all the faults.
func FaultNames() []string { return slices.Sorted(maps.Keys(faultKinds)) }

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

// Reach returns what the fault leaves unjudged.
func (f Fault) Reach() Reach { return faultKinds[f.Name].reach }

// Recovery returns how long traffic may take to be right once the fault is healed.
func (f Fault) Recovery(deadlines profile.Deadlines) history.Deadline {
	switch f.Name {
	case cutProxyFromAPI, partitionNode, silenceKubelet:
		return deadlines.Reconnect
	case blockRuleWrites:
		return deadlines.Repair
	default:
		return deadlines.Programming
	}
}

// OnNode returns the framework's fault. It is not for ReuseAddress, which needs the pod that Of names.
func (f Fault) OnNode() fault.Fault { return faultKinds[f.Name].make(f.Node) }

// Of returns the backend whose address is to be used again.
func (f Fault) Of() Ref { return parseRef(f.Backend) }

// Gravest returns the fault that reaches furthest of those held on a node, or one that is Momentary if there is none.
func (w *World) Gravest(node string) (gravest Fault) {
	for _, held := range w.Faults {
		if held.Node == node && held.Reach() > gravest.Reach() {
			gravest = held
		}
	}
	return gravest
}

func (w *World) requireKubelet(node string) error {
	if held := w.Gravest(node); held.Reach() >= ItsPods {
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
	kind, known := faultKinds[a.Fault.Name]
	switch f := a.Fault; {
	case !known:
		return fmt.Errorf("unknown fault %q; %s", f.Name, spelling.Hint(f.Name, FaultNames()))
	case f.Name == ReuseAddress && (f.Node != "" || !w.removed[f.Of()]):
		return errors.New(ReuseAddress + " takes no node, but a backend that has been removed")
	case f.Name == ReuseAddress:
		return nil
	case f.Backend != "" || f.Node == "":
		return errors.New(f.Name + " takes a node, and no backend")
	case w.checkNode(f.Node) != nil:
		return w.checkNode(f.Node)
	case w.profile.Lacks(kind.needs) != "":
		return errors.New(f.Name + " " + w.profile.Lacks(kind.needs))
	case kind.reach >= ItsPods && slices.Contains(w.profile.Nodes.ControlPlaneNames(), f.Node):
		return errors.New(f.Name + " is only for workers, as the script itself needs the control plane")
	case slices.Contains(w.Faults, f):
		return fmt.Errorf("%s is already held", f)
	case f.Name == markOutOfService && w.Gravest(f.Node).Reach() != ItsNode:
		return fmt.Errorf("%s is for a node that has been killed or partitioned", f.Name)
	case f.Name != markOutOfService && w.Gravest(f.Node).Reach() == ItsNode:
		return fmt.Errorf("%s is lost at this step", f.Node)
	case kind.reach != Momentary:
		w.Faults = append(w.Faults, f)
	}
	return nil
}

func (a Heal) change(w *World) error {
	i := slices.Index(w.Faults, a.Fault)
	if _, known := faultKinds[a.Fault.Name]; known && a.Fault.Reach() == Momentary {
		return fmt.Errorf("%s mends itself, and is not healed", a.Fault.Name)
	} else if i < 0 {
		return fmt.Errorf("%s is not held at this step", a.Fault)
	} else if later := slices.IndexFunc(w.Faults[i+1:], func(f Fault) bool { return f.Node == a.Fault.Node && f.Reach() == ItsNode }); later >= 0 {
		return fmt.Errorf("%s must be healed first", w.Faults[i+1+later])
	}
	w.Faults = slices.Delete(w.Faults, i, i+1)
	return nil
}
