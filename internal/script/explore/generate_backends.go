package explore

import (
	"fmt"
	"slices"

	"github.com/netdrill/netdrill/internal/script"
)

func (g *generator) startBackend() {
	b := script.Backend{
		Group:  script.Ref{Name: fmt.Sprintf("%c", 'a'+g.IntN(mostBackends))},
		Node:   pick(g, g.profile.Nodes.WorkerNames()...),
		Labels: map[string]string{"app": "echo", "colour": pick(g, colours...)},
		Ports:  script.DefaultPorts(),
		Ready:  !g.oneIn(8),
	}
	if len(g.world.Backends) < 2 {
		b.Group.Name = fmt.Sprintf("%c", 'a'+len(g.world.Backends))
	}
	if g.oneIn(4) { // so that a named target port has two numbers
		for i := 0; i < len(b.Ports); i += 2 {
			b.Ports[i].Name, b.Ports[i+1].Name = b.Ports[i+1].Name, b.Ports[i].Name
		}
	}
	g.do(script.Start{Backend: b})
}

var colours = []string{"red", "blue"}

func (g *generator) flipReadiness() {
	name, backend, _ := anyOf(g, g.world.Backends)
	selected := slices.ContainsFunc(script.Sorted(g.world.Services), func(name script.Ref) bool { return g.world.Services[name].Spec.Selector != nil })
	if selected && (!backend.Ready || g.oneIn(2)) {
		g.do(script.SetReady{Backend: name, Ready: !backend.Ready})
	}
}

func (g *generator) terminateBackend() {
	name, _, _ := anyOf(g, g.world.Backends)
	g.do(script.Terminate{Backend: name})
}

func (g *generator) relabelBackend() {
	name, backend, _ := anyOf(g, g.world.Backends)
	key := pick(g, "colour", "colour", "app")
	values := map[string][]string{"colour": colours, "app": {"echo", "retired"}}[key]
	other := values[(slices.Index(values, backend.Labels[key])+1)%len(values)]
	g.do(script.LabelBackend{Backend: name, Labels: script.LabelChange{key: &other}})
}

func (g *generator) removeBackend() {
	if name, _, _ := anyOf(g, g.world.Backends); len(g.world.Backends) > 1 {
		g.unlist(name)
		g.do(script.Remove{Backend: name})
	}
}

func (g *generator) failBackend() {
	if name, backend, _ := anyOf(g, g.world.Backends); len(g.world.Backends) > 1 && !backend.Terminating && !backend.Failed {
		g.unlist(name)
		g.do(script.Fail{Backend: name})
	}
}

// unlist takes a backend out of all that was written by hand, as nothing can be expected of an address without one.
func (g *generator) unlist(name script.Ref) {
	for _, sliceName := range script.Sorted(g.world.Slices) {
		old := g.world.Slices[sliceName]
		if slice := withoutBackend(old, name); len(slice.Endpoints) < len(old.Endpoints) {
			g.do(script.ApplySlice{Slice: slice})
		}
	}
	for _, service := range script.Sorted(g.world.Endpoints) {
		if lists(g.world.Endpoints[service], name) {
			g.do(script.DeleteEndpoints{Endpoints: service})
		}
	}
}
