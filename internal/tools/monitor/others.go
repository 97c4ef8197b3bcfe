package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/fault"
	"github.com/netdrill/netdrill/internal/monitor/health"
)

// trouble is something other than one wedged proxy, and what the monitor must make of it.
type trouble struct {
	fault fault.Fault
	shows sign
	// blamed is the one node that may be called stale or broken, if there is one.
	blamed string
	// afterwards must show once it is healed, before all is calm.
	afterwards sign
}

// sign is something that a status may show. The zero value is none.
type sign struct {
	name string
	in   func(health.Status) bool
}

func nodeIs(name string, state health.State) sign {
	return sign{fmt.Sprint(name, " is ", state), func(status health.Status) bool {
		return slices.ContainsFunc(status.Nodes, func(node health.NodeStatus) bool { return node.Name == name && node.State == state })
	}}
}

func nodeIsGone(name string) sign {
	return sign{name + " has no row", func(status health.Status) bool {
		return status.Rounds > 0 && !slices.ContainsFunc(status.Nodes, func(node health.NodeStatus) bool { return node.Name == name })
	}}
}

func stalledAt(part health.Part) sign {
	return sign{fmt.Sprint("changes have stalled at ", part), func(status health.Status) bool {
		return slices.ContainsFunc(status.Stalls, func(stall health.Stall) bool { return stall.Part == part && stall.Proven })
	}}
}

func onlyOneCannotReach(name, service string) sign {
	return sign{fmt.Sprintf("only %s cannot reach %s", name, service), func(status health.Status) bool {
		return len(status.Nodes) > 0 && !slices.ContainsFunc(status.Nodes, func(node health.NodeStatus) bool {
			return (node.Unreachable[service] != "") != (node.Name == name)
		})
	}}
}

func (r rig) troubles() []trouble {
	workers := r.cluster.Workers()
	first, last := workers[0].Name, workers[len(workers)-1].Name
	dropDNS := func(protocol string) func(string) fault.Fault {
		return func(node string) fault.Fault {
			return fault.Drop(node, protocol+" to the DNS Service", fmt.Sprintf("%s daddr %s %s dport %d",
				r.cluster.MainFamily().Netfilter(), r.cluster.Profile.ServiceSubnet(r.cluster.MainFamily()), protocol, cluster.DNSPort))
		}
	}
	return []trouble{
		{fault: dropDNS("udp")(first), shows: nodeIs(first, health.Broken), blamed: first},
		{fault: dropDNS("tcp")(last), shows: onlyOneCannotReach(last, watchedDNS)},
		{fault: everywhere(r.cluster, dropDNS("udp")), shows: stalledAt(health.DNS)},
		{fault: everywhere(r.cluster, fault.FreezeProxy), shows: stalledAt(health.Proxies)},
		{fault: stopStaticPod("kube-controller-manager"), shows: stalledAt(health.Endpoints)},
		{fault: fault.KillNode(first), shows: nodeIs(first, health.Down)},
		{fault: &removeNode{name: last}, shows: nodeIsGone(last), afterwards: nodeIs(last, health.Joining)},
	}
}

// tellApart requires that the monitor says what each trouble is, and blames no node that is not at fault.
func tellApart(ctx context.Context, r rig) error {
	if err := errors.Join(r.install(ctx), r.awaitJoined(ctx)); err != nil {
		return err
	}
	var rows []string
	for _, t := range r.troubles() {
		if err := r.awaitCalm(ctx); err != nil {
			return err
		}
		began := time.Now()
		err := r.during(ctx, t.fault, func(injected time.Time) error {
			err := r.awaitSign(ctx, t.shows)
			rows = append(rows, fmt.Sprintf("%s\n  %s after %.0f s", t.fault, t.shows.name, time.Since(injected).Seconds()))
			return err
		})
		if err == nil && t.afterwards.in != nil {
			err = r.awaitSign(ctx, t.afterwards)
		}
		if err != nil {
			return err
		}
		if err := errors.Join(r.awaitCalm(ctx), r.requireBlameless(ctx, t.blamed, time.Since(began))); err != nil {
			return fmt.Errorf("after %s: %w", t.fault, err)
		}
	}
	fmt.Printf("\n%s\n\n", strings.Join(rows, "\n"))
	return nil
}

func (r rig) awaitSign(ctx context.Context, wanted sign) error {
	return cluster.Await(ctx, "the monitor to say that "+wanted.name, unhurried(func(ctx context.Context) error {
		status, err := r.monitor.Status(ctx)
		if err != nil || !wanted.in(status) {
			return errors.Join(err, fmt.Errorf("the status is %+v", status))
		}
		r.log.Printf("%s", wanted.name)
		return nil
	}))
}

// requireBlameless requires that no alert has lately fired about a node, but for one.
func (r rig) requireBlameless(ctx context.Context, except string, lately time.Duration) error {
	fired, err := r.prometheus.query(ctx, `max_over_time(ALERTS{alertstate="firing", node!="", node!=%q}[%ds])`, except, int(lately.Seconds()))
	if len(fired) > 0 {
		return fmt.Errorf("these alerts fired: %s", fired)
	}
	return err
}
