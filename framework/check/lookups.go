package check

import (
	"slices"

	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
)

// placeLookups narrows the Via of each failed stream that looks up a name to its node or to its DNS server, where the
// claim's other streams show which is at fault. Otherwise it goes on naming both. details are one for each stream.
func placeLookups(h *history.History, claim history.Claim, details []Detail) {
	var lookups []lookup
	for i, index := range claim.Streams {
		if stream := h.Streams[index]; stream.Target.Route == model.ByName {
			lookups = append(lookups, lookup{index: index, node: stream.Client.Node, target: stream.Target, detail: &details[i]})
		}
	}
	if !slices.ContainsFunc(lookups, lookup.failed) {
		return
	}
	unresolved := map[int]bool{}
	for index, miss := range Misses(h, claim) {
		unresolved[index] = unresolved[index] || len(miss.Records) == 0
	}
	lookups = slices.DeleteFunc(lookups, func(l lookup) bool {
		onlyRequestsFailed := l.failed() && l.detail.Violation != WrongRecords && !unresolved[l.index]
		if onlyRequestsFailed {
			l.detail.Via = l.node
		}
		return onlyRequestsFailed
	})

	everywhere := failedEverywhere(lookups)
	healthy := passedOnHealthyNodes(lookups)
	for _, l := range lookups {
		switch {
		case !l.failed():
		case everywhere[l.target], l.failedForItsName(lookups):
			l.detail.Via = model.DNSAt(l.target.Lookup.Server.Addr())
		case healthy[l.target] && len(everywhere) == 0: // a node may miss a bad replica behind the DNS Service by luck
			l.detail.Via = l.node
		}
	}
}

// lookup is a stream that looks up a name, and its judgement.
type lookup struct {
	index  int
	node   string
	target model.Target
	detail *Detail
}

func (l lookup) failed() bool { return l.detail.Verdict == Fail }

// failedForItsName reports whether no other node asked for the name, and its own node got other names right from that server.
// A lost look-up is compared only with those of its transport.
func (l lookup) failedForItsName(all []lookup) bool {
	askedElsewhere := slices.ContainsFunc(all, func(other lookup) bool { return other.target == l.target && other.node != l.node })
	return !askedElsewhere && slices.ContainsFunc(all, func(other lookup) bool {
		sameWay := other.node == l.node && other.target.Lookup.Server == l.target.Lookup.Server
		alike := other.target.Lookup.Transport == l.target.Lookup.Transport || l.detail.Violation == WrongRecords
		return sameWay && alike && other.detail.Verdict == Pass
	})
}

// failedEverywhere returns the targets that several nodes asked, and that failed for all of them.
func failedEverywhere(lookups []lookup) map[model.Target]bool {
	askers := map[model.Target][]lookup{}
	for _, l := range lookups {
		askers[l.target] = append(askers[l.target], l)
	}
	targets := map[model.Target]bool{}
	for target, all := range askers {
		several := slices.ContainsFunc(all, func(l lookup) bool { return l.node != all[0].node })
		if several && !slices.ContainsFunc(all, func(l lookup) bool { return !l.failed() }) {
			targets[target] = true
		}
	}
	return targets
}

// passedOnHealthyNodes returns the targets that passed on a node where no look-up failed.
func passedOnHealthyNodes(lookups []lookup) map[model.Target]bool {
	hasFailure := map[string]bool{}
	for _, l := range lookups {
		hasFailure[l.node] = hasFailure[l.node] || l.failed()
	}
	targets := map[model.Target]bool{}
	for _, l := range lookups {
		if l.detail.Verdict == Pass && !hasFailure[l.node] {
			targets[l.target] = true
		}
	}
	return targets
}
