package model

import "slices"

// ExpectConnection is for a TCP connection that one backend has accepted. Readiness says where new connections go, so
// that backend must go on answering it.
func (s State) ExpectConnection(uid string, port uint16) Expectation {
	expected := Expectation{Absence: Unrouted}
	if pod, exists := find(s.Pods, func(pod Pod) bool { return pod.UID == uid }); exists {
		expected.Backends = []Backend{{Pod: pod, Port: port, AnySource: true}}
	}
	return expected
}

// KeepsConnection reports whether a TCP connection to a backend must outlive the way to a later state. It must while
// the backend is an endpoint at that address, ready or not, and the rules of who may reach which stay the same.
func (s State) KeepsConnection(later State, client Client, target Target, uid string, port uint16) bool {
	was, _ := s.in(target.Family()).Service(target.Service)
	later = later.in(target.Family())
	is, _ := later.Service(target.Service)
	exposed, still := is.portAt(target)
	listed := slices.ContainsFunc(is.endpoints(later.Pods, exposed), endpoint{pod: Pod{UID: uid}, port: port}.at)
	samePolicies := was.InternalLocal == is.InternalLocal && was.ExternalLocal == is.ExternalLocal && was.Prefers == is.Prefers
	pod, _ := find(later.Pods, func(pod Pod) bool { return pod.UID == uid })
	admitted := later.ruling(client, target, Backend{Pod: pod, Port: port, Sources: later.sendsFrom(client, target)}) == ruling{}
	return still && listed && samePolicies && admitted && !is.Delegated && is.admits(client, target) && later.Unknown(client, target) == ""
}
