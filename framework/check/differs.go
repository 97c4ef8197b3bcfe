package check

import (
	"fmt"
	"math"

	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
)

// clientGroup is the clients of one target, and the backends that they kept.
type clientGroup struct {
	target   model.Target
	clients  int
	backends int
	kept     map[string]bool
}

// chanceOfAgreeing is the probability that clients who each chose at random all chose alike.
func (c clientGroup) chanceOfAgreeing() float64 {
	return math.Pow(float64(max(c.backends, 1)), -float64(max(c.clients-1, 0)))
}

// differs judges whether affinity is each client's own. A few clients can agree by chance, so agreement counts
// against the cluster only when the chance of all of it together is below one in a million.
func differs(h *history.History, claim history.Claim) []Detail {
	groups := clientGroups(h, claim)
	chanceOfAll := 1.0
	chanceOfSeen := 1.0
	for _, c := range groups {
		chanceOfAll *= c.chanceOfAgreeing()
		if len(c.kept) == 1 {
			chanceOfSeen *= c.chanceOfAgreeing()
		}
	}

	details := make([]Detail, 0, len(groups))
	for _, c := range groups {
		detail := Detail{Verdict: Pass, Text: fmt.Sprintf("%d clients keep %d of %d backends", c.clients, len(c.kept), c.backends)}
		switch {
		case chanceOfAll >= missOdds || c.clients == 0:
			detail = doubtful("has too few clients, %d, to tell shared affinity from chance", c.clients)
		case len(c.kept) == 1 && chanceOfSeen < missOdds:
			detail.Verdict = Fail
			detail.Violation = AffinityShared
		}
		detail.Subject = c.target.String()
		detail.Via = c.target.Node
		details = append(details, detail)
	}
	return details
}

func clientGroups(h *history.History, claim history.Claim) []*clientGroup {
	var ordered []*clientGroup
	byTarget := map[model.Target]*clientGroup{}
	for _, t := range trials(h, claim) {
		c := byTarget[t.stream.Target]
		if c == nil {
			c = &clientGroup{target: t.stream.Target, backends: len(t.expected.Backends), kept: map[string]bool{}}
			byTarget[c.target] = c
			ordered = append(ordered, c)
		}
		if kept := t.keptBackend(); kept.UID != "" {
			c.clients++
			c.kept[kept.UID] = true
		}
	}
	return ordered
}
