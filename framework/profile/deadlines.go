package profile

import (
	"fmt"
	"time"

	"github.com/netdrill/netdrill/framework/history"
)

const (
	// propagation covers the EndpointSlice controller, two watches and writing the rules.
	propagation = 3 * time.Second
	// podStart covers scheduling a pod whose image is present, and starting it.
	podStart = 5 * time.Second
	// longestBackOff is the longest that client-go waits before it watches again: 30 s, and as much again in jitter.
	longestBackOff = time.Minute
)

// Deadlines say how long each kind of change may take.
type Deadlines struct {
	// Programming is for a change to a Service or its backends to reach every node.
	Programming history.Deadline
	// NodeLoss is for traffic to leave a node that was lost.
	NodeLoss history.Deadline
	// Replacement is for a lost node's pods to serve elsewhere.
	Replacement history.Deadline
	// DNS is for an answer to follow a change.
	DNS history.Deadline
	// Repair is for a proxy to put back rules that were removed behind its back.
	Repair history.Deadline
	// Reconnect is for a proxy that was cut off from the API server to catch up.
	Reconnect history.Deadline
	// Toleration is the least time from a node's taint to the eviction of its pods.
	Toleration history.Deadline
}

// All returns the limits on how long things may take, in the order in which they build on each other.
func (d Deadlines) All() []history.Deadline {
	return []history.Deadline{d.Programming, d.DNS, d.Repair, d.Reconnect, d.NodeLoss, d.Replacement}
}

// Deadlines derives the deadlines from the profile's timings, except where the profile sets its own.
func (p Profile) Deadlines() Deadlines {
	t := p.Timings
	var d Deadlines
	d.Programming = derive("programming", p.Limits.Programming, 2*t.MinSyncPeriod+propagation,
		"2 × minSyncPeriod %s + %s", t.MinSyncPeriod, propagation)
	d.NodeLoss = derive("nodeLoss", p.Limits.NodeLoss, t.NodeMonitorGrace+t.NodeMonitorPeriod+d.Programming.Limit,
		"grace %s + monitor period %s + programming %s", t.NodeMonitorGrace, t.NodeMonitorPeriod, d.Programming.Limit)
	d.Replacement = derive("replacement", p.Limits.Replacement, d.NodeLoss.Limit+t.Toleration+podStart,
		"node loss %s + toleration %s + %s to start", d.NodeLoss.Limit, t.Toleration, podStart)
	// Even the only lost node may have to wait its turn to be tainted. Up to a monitor period, node loss covers that.
	if t.TaintInterval > t.NodeMonitorPeriod {
		d.Replacement = derive("replacement", p.Limits.Replacement, d.Replacement.Limit+t.TaintInterval,
			"%s + taint interval %s", d.Replacement.Derivation, t.TaintInterval)
	}
	d.DNS = derive("dns", p.Limits.DNS, d.Programming.Limit,
		"programming %s, as nothing in the cluster's zone is cached", d.Programming.Limit)
	d.Repair = derive("repair", 0, t.SyncPeriod+d.Programming.Limit, "syncPeriod %s + programming %s", t.SyncPeriod, d.Programming.Limit)
	d.Reconnect = derive("reconnect", 0, longestBackOff+d.Programming.Limit,
		"client-go's longest back-off %s + programming %s", longestBackOff, d.Programming.Limit)
	d.Toleration, _ = Eviction(t.Toleration)
	return d
}

// Eviction returns the least and the most time from a node's taint to the eviction of a pod with a given toleration.
func Eviction(toleration time.Duration) (least, most history.Deadline) {
	return derive("toleration", 0, toleration, "its toleration"),
		derive("eviction", 0, toleration+propagation, "toleration %s + %s", toleration, propagation)
}

func derive(name string, set, derived time.Duration, formula string, terms ...any) history.Deadline {
	if set > 0 {
		return history.Deadline{Name: name, Limit: set, Derivation: "the profile's deadlines." + name}
	}
	return history.Deadline{Name: name, Limit: derived, Derivation: fmt.Sprintf(formula, terms...)}
}
