package check

import (
	"fmt"

	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
)

// strangers finds answers from pods that never backed the Service that was asked. No deadline excuses one.
func strangers(h *history.History) []Detail {
	members := everSelected(h)
	var details []Detail
	for _, stream := range h.Streams {
		if stream.Target.Service == "" {
			continue
		}
		var foreign []history.Sample
		for _, sample := range stream.Samples {
			if sample.Outcome == history.Answered && !members[membership{stream.Target.Service, sample.Backend.UID}] {
				foreign = append(foreign, sample)
			}
		}
		if len(foreign) > 0 {
			first := foreign[0]
			details = append(details, Detail{
				Subject: stream.String(), Via: stream.Via(), Verdict: Fail, Violation: Stranger,
				Text: fmt.Sprintf("answered by %s/%s, which never backed %s, %d times from %s into the scenario",
					first.Backend.Namespace, first.Backend, stream.Target.Service, len(foreign), seconds(first.Start.Sub(h.Began))),
			})
		}
	}
	return details
}

type membership struct{ service, pod string }

func everSelected(h *history.History) map[membership]bool {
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
	members := map[membership]bool{}
	for _, service := range services {
		for _, pod := range pods.Where(service.Selects) {
			members[membership{service.Name, pod.UID}] = true
		}
	}
	return members
}
