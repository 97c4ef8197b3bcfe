package explore

import (
	"math/rand/v2"
	"slices"

	"github.com/netdrill/netdrill/framework/fault"
	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/script"
	"github.com/netdrill/netdrill/internal/script/replay"
)

const (
	// stepsToAScript spreads the cost of starting pods, and keeps down that of shrinking.
	stepsToAScript = 30
	longestBurst   = 4
	mostServices   = 2
	mostBackends   = 4
	// scriptsToAStop is in one of how many the controller manager is stopped, for which all the others wait.
	scriptsToAStop = 12
	// attempts is how often a move is drawn before the generator gives up on finding one that is valid.
	attempts = 100
)

// trial is a script, and the clients that watch it.
type trial struct {
	script  script.Script
	options replay.SearchOptions
}

// generator makes one script. It knows the API, and no bug.
type generator struct {
	*rand.Rand

	profile profile.Profile
	world   *script.World
	burst   []script.Action
	// omitted says which moves and edits this script goes without. A script that has fewer kinds tries each more often.
	omitted map[string]bool
	slices  int
}

// generate returns the trial that a seed has at an index. It depends on nothing else but the profile.
func generate(seed int64, index int, p profile.Profile) trial {
	g := &generator{Rand: rand.New(rand.NewPCG(uint64(seed), uint64(index))), profile: p, world: script.NewWorld(p), omitted: map[string]bool{}}
	nodes := p.Nodes.Names()
	order := g.Perm(len(nodes))
	t := trial{options: replay.SearchOptions{PodOn: nodes[order[0]], Node: nodes[order[1]]}}
	restartAt := -1
	restart, _ := fault.Lookup(fault.RestartProxyName)
	if g.oneIn(3) && p.Lacks(restart.Needs) == "" {
		restartAt = 1 + g.IntN(stepsToAScript-1)
	}
	stopAt := -1
	if g.oneIn(scriptsToAStop) {
		stopAt = 1 + g.IntN(stepsToAScript-1)
	}
	for step := range stepsToAScript {
		g.burst = nil
		switch {
		case step == 0:
			g.startBackend()
			g.startBackend()
			g.createService()
		case step == restartAt:
			g.do(script.Inject{Fault: script.Fault{Name: restart.Name, Node: pick(g, t.options.PodOn, t.options.Node)}})
			g.move(g.IntN(longestBurst))
		case step == stopAt: // in one step, as the other scripts need the controllers
			stop := script.Fault{Name: fault.StopControllerManagerName}
			g.do(script.Inject{Fault: stop})
			g.move(longestBurst)
			g.do(script.Heal{Fault: stop})
		case g.oneIn(4):
			g.move(2 + g.IntN(longestBurst-1))
		default:
			g.move(1)
		}
		if len(g.burst) > 0 {
			t.script.Steps = append(t.script.Steps, script.Step{Actions: g.burst})
		}
	}
	return t
}

// do adds an action, if it is valid.
func (g *generator) do(action script.Action) bool {
	valid := g.world.Do(action) == nil
	if valid {
		g.burst = append(g.burst, action)
	}
	return valid
}

func (g *generator) move(times int) {
	for range times {
		before := len(g.burst)
		for attempt := 0; len(g.burst) == before && attempt < attempts; attempt++ {
			draw(g, moves)(g)
		}
	}
}

var moves = []choice[func(*generator)]{
	{"edit a Service", 40, always, (*generator).editService},
	{"edit a slice", 24, always, (*generator).editSlice},
	{"flip readiness", 14, always, (*generator).flipReadiness},
	{"create a Service", 6, always, (*generator).createService},
	{"delete a Service", 2, often, (*generator).deleteService},
	{"recreate a Service", 3, often, (*generator).recreateService},
	{"create a slice", 3, often, (*generator).addSlice},
	{"delete a slice", 2, often, (*generator).deleteSlice},
	{"move an endpoint", 2, often, (*generator).moveEndpoint},
	{"start a backend", 2, always, (*generator).startBackend},
	{"terminate a backend", 2, often, (*generator).terminateBackend},
	{"remove a backend", 2, often, (*generator).removeBackend},
	{"relabel a backend", 6, often, (*generator).relabelBackend},
	{"fail a backend", 1, often, (*generator).failBackend},
	{"write Endpoints", 10, seldom, (*generator).writeEndpoints},
}

// choice is one of some things that may be drawn.
type choice[T any] struct {
	name   string
	weight int
	// rarity is in one of how many scripts it is drawn at all.
	rarity int
	value  T
}

// The rarities.
const (
	always = 1
	often  = 2
	seldom = 4
)

func draw[T any](g *generator, choices []choice[T]) T {
	var weighted []T
	for _, c := range choices {
		if _, decided := g.omitted[c.name]; !decided {
			g.omitted[c.name] = !g.oneIn(c.rarity)
		}
		if !g.omitted[c.name] {
			weighted = append(weighted, slices.Repeat([]T{c.value}, c.weight)...)
		}
	}
	return pick(g, weighted...)
}

func pick[T any](g *generator, items ...T) T { return items[g.IntN(len(items))] }

func (g *generator) oneIn(n int) bool { return g.IntN(n) == 0 }

// anyOf returns one of a world's backends or objects, if there is any.
func anyOf[T any](g *generator, objects map[script.Ref]T) (name script.Ref, object T, exists bool) {
	if len(objects) > 0 {
		name = pick(g, script.Sorted(objects)...)
	}
	object, exists = objects[name]
	return name, object, exists
}
