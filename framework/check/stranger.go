package check

import (
	"fmt"
	"slices"
	"time"

	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
)

// strangers finds answers from pods that never backed the Service that was asked. No deadline excuses one,
// unless the scenario provoked it.
func strangers(h *history.History) []Detail {
	members := everSelected(h)
	var details []Detail
	for index, stream := range h.Streams {
		if stream.Target.Service == "" {
			continue
		}
		from, until := provoked(h, index)
		var foreign []history.Sample
		for _, sample := range stream.Samples {
			if members.byStranger(stream, sample) && (sample.End().Before(from) || sample.Start.After(until)) {
				foreign = append(foreign, sample)
			}
		}
		if len(foreign) > 0 {
			first := foreign[0]
			details = append(details, Detail{
				Subject: stream.String(), Stream: index, Via: stream.Via(), Verdict: Fail, Violation: Stranger,
				Text: fmt.Sprintf("answered by %s/%s, which never backed %s, %d times from %s into the scenario",
					first.Backend.Namespace, first.Backend, stream.Target.Service, len(foreign), seconds(first.Start.Sub(h.Began))),
			})
		}
	}
	return details
}

// provoked returns the time for which a stream was misrouted on purpose: up to the deadline of the claim that follows.
func provoked(h *history.History, stream int) (from, until time.Time) {
	for _, claim := range h.Claims {
		switch {
		case !slices.Contains(claim.Streams, stream):
		case claim.Kind == history.Misroutes:
			from = claim.Cause.Began
			until = h.Ended
		case !from.IsZero():
			return from, claim.Cause.At.Add(claim.Deadline.Limit)
		}
	}
	return from, until
}

// misroutes judges whether the stream is found stale, and the very check for strangers finds them answering it.
func (t trial) misroutes() Detail {
	detail := t.staysStale()
	if detail.Verdict != Pass {
		return detail
	}
	for _, sample := range slices.Backward(t.samples) {
		if t.members.byStranger(t.stream, sample) {
			return Detail{Verdict: Pass, Text: fmt.Sprintf("caught being answered by %s, of %s", sample.Backend, sample.Backend.App)}
		}
	}
	return pending("was never answered by another Service's pod, so the fault did not hold: it was %s", detail.Text)
}

type membership struct{ service, pod string }

type memberships struct {
	backed map[membership]bool
	// services has each Service in each form that it has had.
	services []model.Service
}

// byStranger reports whether a stranger answered. Where a redirect leads is no business of the Service's, and where an
// address passes from one Service to another, the pods of both are at worst stale.
func (m memberships) byStranger(stream history.Stream, sample history.Sample) bool {
	target := stream.Target
	pod := sample.Backend.UID
	if target.Service == "" || sample.Outcome != history.Answered || sample.Redirect != "" || m.backed[membership{target.Service, pod}] {
		return false
	}
	return !slices.ContainsFunc(m.services, func(other model.Service) bool { return m.backed[membership{other.Key(), pod}] && other.Exposes(target) })
}

func everSelected(h *history.History) memberships {
	var services []model.Service
	var pods model.Pods
	for _, event := range h.Events {
		if event.Service != nil {
			services = append(services, *event.Service)
		}
		if event.Pod != nil {
			pods = append(pods, *event.Pod)
		}
	}
	members := memberships{map[membership]bool{}, services}
	for _, service := range services {
		for _, pod := range pods.Where(service.Selects) {
			members.backed[membership{service.Key(), pod.UID}] = true
		}
		for _, written := range service.Written {
			members.backed[membership{service.Key(), written.Pod.UID}] = true
		}
	}
	return members
}
