package model

import "net/http"

// mostAPIServers is as many as a cluster's etcd is meant to have members.
const mostAPIServers = 7

// checked is for a health check. A proxy that is not keeping its rules up to date must say so on every port.
func (s State) checked(target Target) Expectation {
	expected := Expectation{Status: http.StatusOK, Responders: 1}
	service, ofService := s.Service(target.Service)
	switch {
	case target.Node == "": // the API's own Service, which may refuse a client without credentials
		expected.Responders = min(len(s.Nodes), mostAPIServers)
		expected.MayWantCredentials = true
	case target.Node == s.FailingProxy, ofService && len(service.readyAnywhere(s.Pods).On(target.Node)) == 0:
		expected.Status = http.StatusServiceUnavailable
	}
	return expected
}

// relayed is for a reverse proxy that stands before the Service's first port.
func (s State) relayed(target Target) Expectation {
	service, _ := s.Service(target.Service)
	expected := Expectation{Absence: Unrouted}
	for _, pod := range service.ReadyEndpoints(s.Pods) {
		expected.Backends = append(expected.Backends, Backend{Pod: pod, Port: service.Ports[0].TargetPort, AnySource: true})
	}
	return expected
}

// redirected is for a request that only the leader answers. Pods' names and addresses mean nothing outside the
// cluster, so from there it works only if the Service selects nothing but the leader.
func (s State) redirected(client Client, target Target) Expectation {
	first := s.proxied(client, target)
	if _, toFollower := find(first.Backends, func(backend Backend) bool { return backend.Pod.Name != target.Leader }); !toFollower {
		return first
	}
	if client.Vantage == Outside {
		return Expectation{Absence: Stranded}
	}
	expected := s.direct(client, s.Pods.Where(func(pod Pod) bool { return pod.Name == target.Leader }), first.Backends[0].Port)
	expected.Responders = len(first.Backends)
	return expected
}
