package check

import (
	"fmt"
	"net/http"
	"net/netip"
	"slices"
	"strings"

	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
)

// mistake is what was wrong with one probe. The zero value means that it was right.
type mistake struct {
	violation Violation
	text      string
}

func (m mistake) made() bool { return m.violation != "" }

// mistakes judges each of the trial's samples against the state that it claims.
func (t trial) mistakes() []mistake {
	kept := t.keptBackend()
	found := make([]mistake, len(t.samples))
	for i, sample := range t.samples {
		found[i] = compare(sample, t.stream, t.expected)
		for _, other := range t.alternatives {
			if found[i].made() && sample.End().After(other.from) && !compare(sample, t.stream, other.expected).made() {
				found[i] = mistake{}
			}
		}
		if found[i].violation == StaleBackend && t.members.byStranger(t.stream, sample) {
			found[i].violation = Stranger
		}
		if !found[i].made() && t.keepsOneBackend() && sample.Outcome == history.Answered && sample.Backend.UID != kept.UID {
			found[i] = mistake{t.movedViolation(), fmt.Sprintf("moving between %s and %s", sample.Backend, kept)}
		}
		if t.excuses(found[i].violation) {
			found[i] = mistake{}
		}
	}
	return found
}

func (t trial) keepsOneBackend() bool { return t.expected.Sticky || t.stream.Held }

func (t trial) movedViolation() Violation {
	if t.stream.Held {
		return FlowMoved
	}
	return AffinityBroken
}

// keptBackend returns the last backend that answered: the one that a client with affinity ended up with.
func (t trial) keptBackend() history.Identity {
	for _, sample := range slices.Backward(t.samples) {
		if sample.Outcome == history.Answered {
			return sample.Backend
		}
	}
	return history.Identity{}
}

func compare(sample history.Sample, stream history.Stream, expected model.Expectation) mistake {
	target := stream.Target
	if target.Route == model.ByHealthCheck {
		return compareStatus(sample, expected)
	}
	if target.Route == model.ByName {
		if m := compareRecords(sample, expected.Records); m.made() || target.Protocol == "" || len(expected.Records) == 0 {
			return m
		}
	}
	switch {
	case sample.Outcome == history.Answered && expected.Forbidden:
		return mistake{ForbiddenClient, fmt.Sprintf("let in to %s, although %s", sample.Backend, expected.Why)}
	case sample.Outcome == history.Answered:
		return compareAnswer(sample, stream, append(slices.Clip(expected.Backends), expected.Tolerated...))
	case sample.Outcome == history.Garbled:
		return mistake{GarbledReply, "garbled (" + sample.Error + ")"}
	case sample.Outcome == history.NotSent:
		return mistake{Unanswered, "not sent (" + sample.Error + ")"}
	case len(expected.Backends) == 0 && expected.Absence == model.Unrouted:
		return mistake{}
	case sample.Outcome == history.LeftCluster:
		return mistake{LeftCluster, "leaving the cluster"}
	case expected.PartlyClosed && (sample.Outcome == history.Refused || sample.Outcome == history.TimedOut && target.Protocol == model.UDP):
		return mistake{} // a refusal of UDP is ICMP, which is rate-limited
	case len(expected.Backends) > 0, expected.Absence == model.Stranded && sample.Outcome != history.Stranded:
		return mistake{Unanswered, fmt.Sprintf("unanswered (%s)", sample.Outcome)}
	case expected.Absence == model.Rejected && sample.Outcome != history.Refused:
		return mistake{NotRefused, fmt.Sprintf("not refused (%s)", sample.Outcome)}
	default:
		return mistake{}
	}
}

func compareStatus(sample history.Sample, expected model.Expectation) mistake {
	got := sample.Status
	if sample.Outcome == history.Healthy {
		got = http.StatusOK
	}
	switch {
	case got == 0:
		return mistake{Unanswered, fmt.Sprintf("unanswered (%s)", sample.Outcome)}
	case expected.MayWantCredentials && (got == http.StatusUnauthorized || got == http.StatusForbidden):
		return mistake{}
	case got != expected.Status:
		return mistake{WrongStatus, fmt.Sprintf("saying %d (it should be %d)", got, expected.Status)}
	default:
		return mistake{}
	}
}

func compareRecords(sample history.Sample, want []string) mistake {
	list := func(records []string) string {
		if len(records) == 0 {
			return "no such name"
		}
		return strings.Join(records, ", ")
	}
	switch {
	case len(sample.Records) == 0 && sample.Outcome != history.NoSuchName:
		return mistake{Unanswered, fmt.Sprintf("unanswered by DNS (%s)", sample.Outcome)}
	case !slices.Equal(sample.Records, want):
		return mistake{WrongRecords, fmt.Sprintf("resolving to %s (it should be %s)", list(sample.Records), list(want))}
	default:
		return mistake{}
	}
}

func compareAnswer(sample history.Sample, stream history.Stream, allowed []model.Backend) mistake {
	target := stream.Target
	answered := func(backend model.Backend) bool { return backend.Pod.UID == sample.Backend.UID }
	i := slices.IndexFunc(allowed, func(backend model.Backend) bool { return answered(backend) && backend.Port == sample.Backend.Port })
	if i < 0 {
		i = slices.IndexFunc(allowed, answered)
	}
	switch {
	case i < 0:
		return mistake{StaleBackend, fmt.Sprintf("answered by %s", sample.Backend)}
	case sample.Backend.Port != allowed[i].Port:
		return mistake{WrongPort, fmt.Sprintf("answered by %s on port %d, not %d", sample.Backend, sample.Backend.Port, allowed[i].Port)}
	case !allowed[i].AnySource && !slices.Contains(allowed[i].Sources, sample.SeenFrom):
		sources := slices.Compact(slices.SortedFunc(slices.Values(allowed[i].Sources), netip.Addr.Compare))
		return mistake{WrongSource, fmt.Sprintf("reaching %s from %s, not from one of %v", sample.Backend, sample.SeenFrom, sources)}
	case target.Protocol == model.UDP && target.Route != model.ByName && !stream.AnySender && sample.ReplyFrom != target.AddrPort():
		return mistake{WrongReplyAddress, fmt.Sprintf("answered from %s, which was not asked", sample.ReplyFrom)}
	default:
		return mistake{}
	}
}
