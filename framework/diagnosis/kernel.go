package diagnosis

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/netdrill/netdrill/framework/cluster"
)

// kernel is what a node's kernel showed at one time. What could not be read is left out.
type kernel struct {
	// settings are those that Services depend on, and losses count the packets that something other than a rule has dropped.
	settings map[string]string
	losses   map[string]int
}

// kernelScript prints its parts with a NUL after each.
const kernelScript = `set +e; part() { "$@" 2> /dev/null; printf '\0'; }
	part sysctl --all --pattern "$1"
	part ip -json -statistics link show
	part tc -json -statistics qdisc show
	part conntrack --stats
	part ` + inCiliumAgent + ` metrics list --match-pattern drop_count --output json
	part nft --stateless --terse list ruleset`

const sysctlPattern = `^net\.(bridge\.bridge-nf-call-ip6?tables` +
	`|ipv[46]\.conf\.(all|eth0|cni0)\.(forwarding|rp_filter|accept_local|disable_ipv6)` +
	`|ipv4\.(ip_no_pmtu_disc|ipfrag_high_thresh)|core\.somaxconn` +
	`|netfilter\.nf_conntrack_(tcp_(be_liberal|loose|timeout_established|timeout_close_wait)|udp_timeout(_stream)?))$`

// notrackRules names a setting. No proxy can translate a packet that conntrack does not see.
const notrackRules = "the list of notrack rules"

var (
	// The word does not count between quotes.
	notrackRule   = regexp.MustCompile(`(?m)^\s*((?:[^"\n]|"[^"\n]*")*\bnotrack)\b`)
	conntrackLoss = regexp.MustCompile(`\b(drop|early_drop|insert_failed)=(\d+)`)
	// Each node has other devices for its pods, and they come and go.
	podDevice = regexp.MustCompile(`^(veth|lxc|cali)`)
)

func readKernel(ctx context.Context, node cluster.Node) kernel {
	output, _ := node.Shell(ctx, kernelScript, sysctlPattern) // what is missing is blamed for nothing
	return parseKernel(output)
}

func parseKernel(output string) kernel {
	k := kernel{settings: map[string]string{}, losses: map[string]int{}}
	readers := []func(string){k.takeSysctls, k.takeLinks, k.takeQueues, k.takeConntrack, k.takeCiliumDrops, k.takeNotrackRules}
	for i, part := range strings.SplitN(output, "\x00", len(readers)) {
		readers[i](strings.TrimSuffix(part, "\x00"))
	}
	return k
}

func (k kernel) takeSysctls(text string) {
	for line := range strings.Lines(text) {
		if name, value, found := strings.Cut(line, " = "); found {
			k.settings[name] = strings.TrimSpace(value)
		}
	}
}

func (k kernel) takeLinks(text string) {
	type direction struct{ Dropped, Errors int }
	var links []struct {
		Name  string `json:"ifname"`
		MTU   int
		Stats struct{ RX, TX direction } `json:"stats64"`
	}
	_ = json.Unmarshal([]byte(text), &links) // there are then none
	for _, link := range links {
		if !podDevice.MatchString(link.Name) {
			k.settings["the MTU of "+link.Name] = strconv.Itoa(link.MTU)
			k.losses[link.Name+", receiving"] = link.Stats.RX.Dropped + link.Stats.RX.Errors
			k.losses[link.Name+", sending"] = link.Stats.TX.Dropped + link.Stats.TX.Errors
		}
	}
}

func (k kernel) takeQueues(text string) {
	var queues []struct {
		Kind, Dev string
		Root      bool
		Drops     int
	}
	_ = json.Unmarshal([]byte(text), &queues) // there are then none
	for _, queue := range queues {
		if queue.Root && !podDevice.MatchString(queue.Dev) {
			k.settings["the queue of "+queue.Dev] = queue.Kind
			k.losses["the queue of "+queue.Dev] = queue.Drops
		}
	}
}

func (k kernel) takeConntrack(text string) {
	for _, found := range conntrackLoss.FindAllStringSubmatch(text, -1) {
		count, _ := strconv.Atoi(found[2]) // it matched as digits
		k.losses["conntrack, as "+found[1]] += count
	}
}

func (k kernel) takeCiliumDrops(text string) {
	var metrics []struct {
		Labels struct{ Reason string }
		Value  float64
	}
	_ = json.Unmarshal([]byte(text), &metrics) // there is then no Cilium
	for _, metric := range metrics {
		k.losses[fmt.Sprintf("Cilium, as %q", metric.Labels.Reason)] += int(metric.Value)
	}
}

func (k kernel) takeNotrackRules(ruleset string) {
	if ruleset == "" {
		return
	}
	var rules []string
	for _, found := range notrackRule.FindAllStringSubmatch(ruleset, -1) {
		rules = append(rules, "`"+found[1]+"`")
	}
	k.settings[notrackRules] = cmp.Or(strings.Join(rules, ", "), "empty")
}

// oddity is something that one node has, and that all the others agree in not having.
type oddity struct{ node, what, evidence string }

// oddSettings returns the settings in which a node stands alone against at least two others.
func oddSettings(kernels map[string]kernel) (odd []oddity) {
	for _, node := range slices.Sorted(maps.Keys(kernels)) {
		for _, name := range slices.Sorted(maps.Keys(kernels[node].settings)) {
			var others []string
			for other, k := range kernels {
				if value, has := k.settings[name]; has && other != node {
					others = append(others, value)
				}
			}
			if own := kernels[node].settings[name]; len(others) > 1 && len(slices.Compact(others)) == 1 && others[0] != own {
				odd = append(odd, oddity{node, name, fmt.Sprintf("%s is %s, and %s on every other node", name, own, others[0])})
			}
		}
	}
	return odd
}

// growingLosses returns the counters that grew between two readings, by more than the odd packet.
func growingLosses(before, after map[string]kernel) (grown []oddity) {
	const fewest = 3
	for _, node := range slices.Sorted(maps.Keys(after)) {
		for _, name := range slices.Sorted(maps.Keys(after[node].losses)) {
			earlier := before[node].losses
			if lost := after[node].losses[name] - earlier[name]; len(earlier) > 0 && lost >= fewest {
				grown = append(grown, oddity{node, name, fmt.Sprintf("%d packets were dropped meanwhile by %s", lost, name)})
			}
		}
	}
	return grown
}
