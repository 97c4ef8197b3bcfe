package check

import (
	"fmt"
	"math"

	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
)

// crowd is the clients of one target, and the backends that they kept.
type crowd struct {
	target   model.Target
	clients  int
	backends int
	kept     map[string]bool
}

// chanceOfAgreeing is the probability that clients who each chose at random all chose alike.
func (c crowd) chanceOfAgreeing() float64 {
	return math.Pow(float64(max(c.backends, 1)), -float64(max(c.clients-1, 0)))
}

// differs judges whether affinity is each client's own. A small crowd can agree by chance, so agreement counts
// against the cluster only when the chance of all of it together is below one in a million.
func differs(h *history.History, claim history.Claim) []Detail {
	crowds := crowds(h, claim)
	chanceOfAll, chanceOfSeen := 1.0, 1.0
	for _, c := range crowds {
		chanceOfAll *= c.chanceOfAgreeing()
		if len(c.kept) == 1 {
			chanceOfSeen *= c.chanceOfAgreeing()
		}
	}

	details := make([]Detail, 0, len(crowds))
	for _, c := range crowds {
		detail := Detail{Verdict: Pass, Text: fmt.Sprintf("%d clients keep %d of %d backends", c.clients, len(c.kept), c.backends)}
		switch {
		case chanceOfAll >= missOdds || c.clients == 0:
			detail = doubtful("has too few clients, %d, to tell shared affinity from chance", c.clients)
		case len(c.kept) == 1 && chanceOfSeen < missOdds:
			detail.Verdict, detail.Violation = Fail, AffinityShared
		}
		detail.Subject, detail.Via = c.target.String(), c.target.Node
		details = append(details, detail)
	}
	return details
}

func crowds(h *history.History, claim history.Claim) []*crowd {
	var ordered []*crowd
	byTarget := map[model.Target]*crowd{}
	for _, t := range trials(h, claim) {
		c := byTarget[t.stream.Target]
		if c == nil {
			c = &crowd{target: t.stream.Target, backends: len(t.expected.Backends), kept: map[string]bool{}}
			byTarget[c.target], ordered = c, append(ordered, c)
		}
		if kept := t.keptBackend(); kept.UID != "" {
			c.clients++
			c.kept[kept.UID] = true
		}
	}
	return ordered
}
