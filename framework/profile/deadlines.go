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
	// deadConnection is how long client-go takes to give up on a silent connection: 30 s idle, and 15 s for a ping.
	deadConnection = 45 * time.Second
	// leaseBackOff is the longest that kubelet waits between tries to renew its lease.
	leaseBackOff = 7 * time.Second
	// Kubelet doubles the wait before each restart of a container, from the first to the longest.
	firstCrashBackOff   = 10 * time.Second
	longestCrashBackOff = 5 * time.Minute
	// apiEndpointLease is how long a lost API server stays an endpoint: its lease of 15 s, and 10 s to the next look.
	apiEndpointLease = 25 * time.Second
	// leaderElection is how long a lost leader takes to be replaced: its lease of 15 s, and two tries of up to 4.4 s.
	leaderElection = 24 * time.Second
	// dnsCache is how long kubeadm's Corefile had answers in the cluster's zone cached, until uncachedSince.
	dnsCache      = 30 * time.Second
	uncachedSince = "1.32"
	// etcdElection covers etcd's choosing a leader, and the requests that time out meanwhile.
	etcdElection = 7 * time.Second
)

// Periods that no setting changes.
const (
	// PodCollection is how often the controller manager looks for pods to delete by force.
	PodCollection = 20 * time.Second
	// StatusSync is how often kubelet corrects what the API says of its pods.
	StatusSync = 10 * time.Second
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
	// NewName is for a name that was denied to resolve. No cache excuses it, as a new pod's peers wait on that name.
	// It equals Programming, however much longer DNS is.
	NewName history.Deadline
	// Reverse is for a PTR record, which lies outside the cluster's zone and so is cached.
	Reverse history.Deadline
	// Repair is for a proxy to put back rules that were removed behind its back.
	Repair history.Deadline
	// Reconnect is for a proxy that was cut off from the API server to catch up.
	Reconnect history.Deadline
	// Unhealthy is for a proxy that cannot write its rules to say so.
	Unhealthy history.Deadline
	// FailOver is for pods to serve again after their kubelets' connections to the API server went silent.
	FailOver history.Deadline
	// OutOfService is for a StatefulSet's pod to be replaced, and resolvable, once its lost node is marked so.
	OutOfService history.Deadline
	// APIEndpoints is for the API server's own Service to drop a lost control plane.
	APIEndpoints history.Deadline
	// ControlPlaneLoss is for the controllers to resume after losing their leader, and to notice that its node is gone.
	ControlPlaneLoss history.Deadline
	// Toleration is the least time from a node's taint to the eviction of its pods.
	Toleration history.Deadline
}

// All returns the limits on how long things may take, in the order in which they build on each other.
func (d Deadlines) All() []history.Deadline {
	return []history.Deadline{
		d.Programming, d.DNS, d.Repair, d.Unhealthy, d.Reconnect, d.FailOver,
		d.NodeLoss, d.Replacement, d.OutOfService, d.APIEndpoints, d.ControlPlaneLoss,
	}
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
	if p.Before(uncachedSince) {
		d.DNS = derive("dns", p.Limits.DNS, d.Programming.Limit+dnsCache, "programming %s + the cache's %s", d.Programming.Limit, dnsCache)
	}
	d.Reverse = derive("reverse", 0, d.DNS.Limit+dnsCache, "DNS %s + the cache's %s", d.DNS.Limit, dnsCache)
	d.NewName = d.Programming
	if d.DNS.Limit < d.Programming.Limit {
		d.NewName = d.DNS
	}
	d.Repair = derive("repair", 0, t.SyncPeriod+d.Programming.Limit, "syncPeriod %s + programming %s", t.SyncPeriod, d.Programming.Limit)
	d.Reconnect = derive("reconnect", 0, longestBackOff+d.Programming.Limit,
		"client-go's longest back-off %s + programming %s", longestBackOff, d.Programming.Limit)
	d.Unhealthy = derive("unhealthy", 0, 2*t.SyncPeriod+d.Programming.Limit, "2 × syncPeriod %s + programming %s", t.SyncPeriod, d.Programming.Limit)
	d.FailOver = derive("failOver", 0, deadConnection+leaseBackOff+StatusSync+d.Programming.Limit,
		"dead-connection detection %s + lease back-off %s + status sync %s + programming %s", deadConnection, leaseBackOff, StatusSync, d.Programming.Limit)
	d.OutOfService = derive("outOfService", 0, PodCollection+podStart+d.DNS.Limit,
		"pod collection %s + %s to start + DNS %s", PodCollection, podStart, d.DNS.Limit)
	d.APIEndpoints = derive("apiEndpoints", 0, etcdElection+apiEndpointLease+d.Programming.Limit,
		"etcd's election %s + endpoint lease %s + programming %s", etcdElection, apiEndpointLease, d.Programming.Limit)
	d.ControlPlaneLoss = derive("controlPlaneLoss", 0, etcdElection+leaderElection+d.NodeLoss.Limit,
		"etcd's election %s + leader election %s + node loss %s", etcdElection, leaderElection, d.NodeLoss.Limit)
	d.Toleration, _ = Eviction(t.Toleration)
	return d
}

// Checked returns the deadline for traffic to follow a verdict that takes some failed checks in a row to reach.
func (d Deadlines) Checked(failures int, period, timeout time.Duration) history.Deadline {
	return derive("checked", 0, time.Duration(failures)*(period+timeout)+d.Programming.Limit,
		"%d failed checks × (period %s + time-out %s) + programming %s", failures, period, timeout, d.Programming.Limit)
}

// Restarted returns the deadline for a container to be killed for failing its checks, and to be at work again.
func (d Deadlines) Restarted(failures int, period, timeout, grace time.Duration) history.Deadline {
	checked := d.Checked(failures, period, timeout)
	return derive("restarted", 0, checked.Limit+grace+podStart, "%s + grace %s + %s to start", checked.Derivation, grace, podStart)
}

// ProxyReplaced returns the deadline for a change to reach a node whose proxy's pod is replaced meanwhile.
func (d Deadlines) ProxyReplaced() history.Deadline {
	return derive("proxyReplaced", 0, podStart+d.Programming.Limit, "%s to start + programming %s", podStart, d.Programming.Limit)
}

// Recovered returns the deadline for a container that was being restarted to serve again once it can.
func (d Deadlines) Recovered(restarts int) history.Deadline {
	backOff := min(firstCrashBackOff<<min(restarts, 5), longestCrashBackOff)
	return derive("recovered", 0, backOff+podStart+d.Programming.Limit,
		"restart back-off %s + %s to start + programming %s", backOff, podStart, d.Programming.Limit)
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
