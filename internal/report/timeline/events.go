package timeline

import (
	"fmt"
	"slices"
	"strings"

	"github.com/netdrill/netdrill/framework/history"
)

// mostChanges keeps a cluster that flaps from filling the page.
const mostChanges = 200

// Event is something that happened at one moment.
type Event struct {
	At   Position
	When string
	What string
}

func events(h *history.History, a axis) (steps, changes []Event) {
	last := map[string]string{}
	for _, event := range h.Events {
		placed := Event{a.position(event.At), seconds(event.At.Sub(a.began)), event.What}
		if event.Kind != history.Change {
			steps = append(steps, placed)
			continue
		}
		object, state := describe(event)
		before, known := last[object]
		last[object], placed.What = state, object+" "+state
		if state != before && (known || event.Node == nil) { // a node's first event is only the watch's start
			changes = append(changes, placed)
		}
	}
	if more := len(changes) - mostChanges; more > 1 {
		changes = changes[:mostChanges+1]
		changes[mostChanges].What = fmt.Sprintf("and %d more, which the history has", more)
	}
	return steps, changes
}

func describe(event history.Event) (object, state string) {
	switch {
	case event.Pod != nil:
		object, state = "pod "+event.Pod.Name, map[bool]string{true: "is ready", false: "is not ready"}[event.Pod.Ready]
		if event.Pod.Terminating {
			state += ", and terminating"
		}
	case event.Service != nil:
		object, state = "Service "+event.Service.Name, "exists"
	case event.Slice != nil:
		object, state = "EndpointSlice "+event.Slice.Name, fmt.Sprintf("lists %d ready", len(event.Slice.Ready))
	case event.Node != nil:
		object, state = "node "+event.Node.Name, "has Ready="+event.Node.Ready
		if event.Node.Evicting {
			state += ", and evicts its pods"
		}
	}
	if event.Deleted {
		state = "is deleted"
	}
	return object, state
}

// faults returns the time from each fault until its heal began, or else until the end.
func faults(h *history.History, a axis) (spans []Span) {
	for i, fault := range h.Events {
		if fault.Kind != history.Fault {
			continue
		}
		end, later := h.Ended, h.Events[i:]
		if heal := slices.IndexFunc(later, func(e history.Event) bool { return e.Kind == history.Heal && strings.HasSuffix(e.What, fault.What) }); heal >= 0 {
			end = later[heal].At
		}
		spans = append(spans, a.span(fault.At, end))
	}
	return spans
}
