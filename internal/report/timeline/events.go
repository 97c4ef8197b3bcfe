package timeline

import (
	"fmt"
	"slices"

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
		last[object] = state
		placed.What = object + " " + state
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
		object = "pod " + event.Pod.Name
		state = "is not ready"
		if event.Pod.Ready {
			state = "is ready"
		}
		if event.Pod.Terminating {
			state += ", and terminating"
		}
	case event.Service != nil:
		object = "Service " + event.Service.Name
		state = "exists"
	case event.Slice != nil:
		object = "EndpointSlice " + event.Slice.Name
		state = fmt.Sprintf("lists %d ready", len(event.Slice.Ready))
	case event.Node != nil:
		object = "node " + event.Node.Name
		state = "has Ready=" + event.Node.Ready
		if event.Node.Evicting {
			state += ", and evicts its pods"
		}
	}
	if event.Deleted {
		state = "is deleted"
	}
	return object, state
}

// faults returns the time from each fault until its heal began, or else until the end. A fault without a number is
// only a moment, and has no span.
func faults(h *history.History, a axis) []Span {
	var spans []Span
	for _, fault := range h.Events {
		if fault.Kind != history.Fault || fault.Outage == 0 {
			continue
		}
		end := h.Ended
		heals := func(event history.Event) bool { return event.Kind == history.Heal && event.Outage == fault.Outage }
		if i := slices.IndexFunc(h.Events, heals); i >= 0 {
			end = h.Events[i].At
		}
		spans = append(spans, a.span(fault.At, end))
	}
	return spans
}
