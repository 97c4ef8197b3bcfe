package model

import "slices"

// Unknown says why the model cannot tell what a client must see at a target, or returns "" if it can. Mostly that is
// because Kubernetes leaves it open.
func (s State) Unknown(client Client, target Target) string {
	if !target.Lookup.askable() {
		return "the name is too long for DNS"
	}
	if why := s.unknownPolicing(client, target); why != "" {
		return why
	}
	s = s.about(target)
	service, exists := s.Service(target.Service)
	port, exposed := service.portAt(target)
	switch inside := client.Vantage != Outside; {
	case !exists, !exposed && target.Route != ByName && target.Route != ByHealthCheck:
		return ""
	case service.Alias != "" && target.Lookup.Type == CNAME:
		return ""
	case service.Opaque != "":
		return service.Opaque
	case service.PublishNotReady && slices.ContainsFunc(service.Written, func(e Endpoint) bool { return !e.Ready }):
		return "publishNotReadyAddresses may or may not overrule a hand-written slice"
	case target.Route == ByName:
		return s.unknownName(service, target)
	case target.Route == ByHealthCheck && service.Delegated:
		return "its label hands its health check to another proxy"
	case target.Route == ByHealthCheck:
		return s.unknownHealth(service, target.Node)
	case slices.ContainsFunc(s.Services, func(other Service) bool { return other.Exposes(target) && other.Key() != service.Key() }):
		return "another Service has the same address and port"
	case inside && service.restricts(target):
		return "loadBalancerSourceRanges may or may not bind clients inside the cluster"
	case service.restricts(target) && slices.Contains(service.ExternalIPs, target.Address):
		return "loadBalancerSourceRanges may or may not bind an address that is also in externalIPs"
	case inside && target.Route == ByNodePort && service.ExternalLocal:
		return "externalTrafficPolicy Local may or may not bind a client inside the cluster at a node port"
	default:
		return service.unknownEndpoints(s.Pods, port)
	}
}

func (s Service) unknownEndpoints(pods Pods, port Port) string {
	all := s.endpoints(pods, port)
	for i, e := range all {
		if slices.ContainsFunc(all[:i], e.at) {
			return "an endpoint is listed twice, in different ways"
		}
	}
	if open := len(listening(alive(all), port)); open > 0 && open < len(alive(all)) && (s.ClientAffinity || s.Uneven) {
		return "only some of its backends listen on the target port, and a client may be kept to the others"
	}
	return ""
}

func (s State) unknownHealth(service Service, node string) string {
	serves := func(port Port) bool {
		return slices.ContainsFunc(onNode(service.endpoints(s.Pods, port), node), func(e endpoint) bool { return e.ready })
	}
	if len(service.readyAnywhere(s.Pods).On(node)) > 0 != slices.ContainsFunc(service.Ports, serves) {
		return "a ready endpoint that has none of the Service's ports may or may not count as healthy"
	}
	for _, port := range service.Ports {
		if why := service.unknownEndpoints(s.Pods, port); why != "" {
			return why
		}
	}
	return ""
}
