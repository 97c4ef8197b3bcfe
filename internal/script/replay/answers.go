package replay

import (
	"fmt"
	"slices"

	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/internal/script"
)

// requireAnAnswer refuses a history in which no backend ever answered for the script's own Services. Being refused
// throughout is right for a mistyped selector, and shows nothing of the cluster.
func requireAnAnswer(h *history.History) error {
	why := ""
	for _, claim := range h.Claims {
		for _, index := range claim.Streams {
			stream := h.Streams[index]
			service := serviceIn(claim.State, stream.Target)
			if service.Key() == script.ControlService {
				continue
			}
			if slices.ContainsFunc(stream.Samples, func(s history.Sample) bool { return fromBackend(s, service) }) {
				return nil
			}
			if expected := claim.Expect(stream); expected.Why != "" {
				why = fmt.Sprintf(" (%s: %s)", service.Name, expected.Why)
			}
		}
	}
	return fmt.Errorf("no backend ever answered for the script's Services%s; if that is meant, say so with allowNoAnswers: true", why)
}

// fromBackend takes the records of a headless or an ExternalName Service for answers, as no request is sent to those.
func fromBackend(sample history.Sample, service model.Service) bool {
	return sample.Outcome == history.Answered || sample.Outcome == history.Resolved && onlyAName(service)
}

func onlyAName(service model.Service) bool { return service.Headless || service.Alias != "" }
