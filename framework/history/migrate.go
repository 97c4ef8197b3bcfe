package history

import (
	"slices"
	"strings"
)

// migrateFrom1 gives a history of the first format the fields of the second, from the text that it has in their place.
// The wordings here are that format's, and must not follow later ones.
func (h *History) migrateFrom1() {
	h.numberOutages()
	h.nameStoppingClaim()
}

// numberOutages gives each fault a number, and each heal that of the last fault with its wording. A script's momentary
// faults get none, as they had no heal and would seem to last for ever.
func (h *History) numberOutages() {
	outages := 0
	byHeal := map[string]int{}
	for i := range h.Events {
		event := &h.Events[i]
		switch {
		case event.Kind == Fault && !wasMomentary(event.What):
			outages++
			event.Outage = outages
			byHeal[wordingOfHeal(event.What)] = outages
		case event.Kind == Heal:
			event.Outage = byHeal[event.What]
		}
	}
}

func wasMomentary(fault string) bool {
	return strings.HasPrefix(fault, "injecting restart-proxy on ") ||
		strings.HasPrefix(fault, "injecting restart-kubelet on ") ||
		strings.HasPrefix(fault, "injecting reuse-address of ")
}

func wordingOfHeal(fault string) string {
	if name, inScript := strings.CutPrefix(fault, "injecting "); inScript {
		return "healing " + name
	}
	return "recovering from " + fault
}

// nameStoppingClaim says in the ending which claim stopped the scenario, if one did.
func (h *History) nameStoppingClaim() {
	if h.Ending.Kind != Stopped || len(h.Claims) == 0 {
		return
	}
	// That format had only the reason to tell that a scenario stopped at its last claim.
	last := h.Claims[len(h.Claims)-1].Name
	if !strings.HasPrefix(h.Ending.Reason, last+":") && !strings.HasPrefix(h.Ending.Reason, "no baseline: "+last) {
		return
	}
	h.Ending.Claim = last
	// A scenario ended at its known deviation then, and did not hold its last state.
	if slices.ContainsFunc(h.Deviations, func(d Deviation) bool { return d.Claim == last }) {
		h.Ending = Ending{Kind: Completed}
		h.FinalHold = 0
	}
}
