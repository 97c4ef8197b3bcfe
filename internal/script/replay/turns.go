package replay

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/internal/script"
)

const (
	// turnSize is as many routes, to two backends each, as can all be proven by one deadline at the replay's rate.
	turnSize = 240
	// leastInATurn keeps a script of a few Services in one turn, where its flows last from step to step.
	leastInATurn = 3
)

// turns divides routes by their Services into as many as can be probed at once. Only the first turn sees the deadline, so
// it has what a step changed last: proxies take changes in order. Each has the control Service.
func (p *play) turns(routes []route, before, after model.State) [][]route {
	of := map[script.Ref][]route{}
	changed := map[script.Ref]int{}
	for _, r := range routes {
		if len(of[r.service]) == 0 && differs(before, after, r.target.Service) {
			changed[r.service] = 1
		}
		of[r.service] = append(of[r.service], r)
	}
	control := slices.Clip(of[controlName])
	delete(of, controlName)
	services := script.Sorted(of)
	slices.SortStableFunc(services, func(a, b script.Ref) int { return cmp.Or(changed[b]-changed[a], p.applied[b]-p.applied[a]) })

	turns := [][]route{control}
	var size, members, late int
	for _, service := range services {
		weight := len(of[service]) * max(len(podsOf(after, serviceIn(after, of[service][0].target)))/2, 1)
		if size+weight > turnSize && members >= leastInATurn {
			turns = append(turns, control)
			size = 0
			members = 0
		}
		turns[len(turns)-1] = append(turns[len(turns)-1], of[service]...)
		size += weight
		members++
		if len(turns) > 1 {
			late++
		}
	}
	if late > 0 {
		p.omit(fmt.Sprintf("how soon %d of the %d Services followed step %d, and whether they lost anything meanwhile", late, len(services), p.number),
			"there are too many to probe at once, so they were judged in turns after the deadline")
	}
	return turns
}

// differs reports whether a Service, or any pod that it selects, is not the same in two states.
func differs(before, after model.State, key string) bool {
	was, _ := before.Service(key)
	is, _ := after.Service(key)
	return !reflect.DeepEqual(was, is) || !slices.EqualFunc(before.Pods.Where(was.Selects), after.Pods.Where(is.Selects), model.Pod.Unchanged)
}
