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
	// Toleration is the least time from a node's taint to the eviction of its pods.
	Toleration history.Deadline
}

// All returns the limits on how long things may take, in the order in which they build on each other.
func (d Deadlines) All() []history.Deadline {
	return []history.Deadline{d.Programming, d.DNS, d.NodeLoss, d.Replacement}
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
	d.DNS = derive("dns", p.Limits.DNS, d.Programming.Limit,
		"programming %s, as nothing in the cluster's zone is cached", d.Programming.Limit)
	d.Toleration = derive("toleration", 0, t.Toleration, "the default toleration")
	return d
}

func derive(name string, set, derived time.Duration, formula string, terms ...any) history.Deadline {
	if set > 0 {
		return history.Deadline{Name: name, Limit: set, Derivation: "the profile's deadlines." + name}
	}
	return history.Deadline{Name: name, Limit: derived, Derivation: fmt.Sprintf(formula, terms...)}
}
