package diagnosis

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/model"
)

// oddRule returns a rule of kube-proxy's for a Service that one node alone has, or alone lacks.
func oddRule(ctx context.Context, s survey, node, namespace string, service model.Service, family model.Family) (oddity, bool) {
	reader, known := ruleReaders[s.cluster.Profile.ProxyMode]
	differsByNode := service.InternalLocal || service.ExternalLocal || service.Uneven
	if !known || reader.ofService == nil || differsByNode || service.Name == "" {
		return oddity{}, false
	}
	rules := onEach(ctx, s.nodes, func(ctx context.Context, n cluster.Node) []string {
		dump, _ := n.Shell(ctx, reader.script, family.Netfilter()) // it then has none, and agrees with no other
		return reader.ofService(dump, namespace+"/"+service.Name)
	})
	return oddAmong(rules, node)
}

func oddAmong(rules map[string][]string, node string) (oddity, bool) {
	own := rules[node]
	delete(rules, node)
	others := slices.Collect(maps.Values(rules))
	if len(others) < 2 || len(others[0]) == 0 || len(slices.CompactFunc(slices.Clone(others), slices.Equal)) > 1 {
		return oddity{}, false
	}
	if extra := without(own, others[0]); len(extra) > 0 {
		return oddity{node, extra[0], fmt.Sprintf("it alone has the rule `%s`", extra[0])}, true
	}
	if missing := without(others[0], own); len(missing) > 0 {
		return oddity{node, missing[0], fmt.Sprintf("it alone lacks the rule `%s`", missing[0])}, true
	}
	return oddity{}, false
}

// serviceInIPTables returns the rules whose comments name a Service, sorted.
func serviceInIPTables(natTable, service string) (rules []string) {
	for line := range strings.Lines(natTable) {
		if strings.Contains(line, service+":") || strings.Contains(line, service+" ") {
			rules = append(rules, strings.TrimSpace(line))
		}
	}
	slices.Sort(rules)
	return rules
}

// serviceInNFTables returns the rules of the chains that are named after a Service, sorted.
func serviceInNFTables(table, service string) (rules []string) {
	for _, chain := range nftChain.FindAllStringSubmatch(table, -1) {
		for rule := range strings.Lines(strings.TrimSpace(chain[2])) {
			if strings.Contains(chain[1], service+"/") {
				rules = append(rules, chain[1]+": "+strings.TrimSpace(rule))
			}
		}
	}
	slices.Sort(rules)
	return rules
}
