package history

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"time"
)

// Sample is one probe and what came of it.
type Sample struct {
	Start time.Time `json:"start"`
	// Lag is how much later than planned it started: the time for which the client itself was stalled.
	Lag     time.Duration `json:"lag"`
	Took    time.Duration `json:"took"`
	Outcome Outcome       `json:"outcome"`
	Error   string        `json:"error,omitempty"`
	// Backend is who answered, and SeenFrom the source address that it saw.
	Backend  Identity   `json:"backend,omitzero"`
	SeenFrom netip.Addr `json:"seenFrom,omitzero"`
	// ReplyFrom is where a UDP reply came from.
	ReplyFrom netip.AddrPort `json:"replyFrom,omitzero"`
	// Records is the sorted answer to the look-up.
	Records []string `json:"records,omitempty"`
	// Status is an HTTP status other than 200, and Redirect where a 307 pointed.
	Status   int    `json:"status,omitempty"`
	Redirect string `json:"redirect,omitempty"`
}

// End returns when the probe ended.
func (s Sample) End() time.Time { return s.Start.Add(s.Took) }

// MedianTime returns how long the answered probes took as a rule, and how many those were.
func MedianTime(samples []Sample) (median time.Duration, answered int) {
	var times []time.Duration
	for _, sample := range samples {
		if sample.Outcome == Answered {
			times = append(times, sample.Took)
		}
	}
	if len(times) == 0 {
		return 0, 0
	}
	slices.Sort(times)
	return times[len(times)/2], len(times)
}

// Identity is who a backend says that it is.
type Identity struct {
	Namespace string `json:"namespace"`
	App       string `json:"app"`
	Pod       string `json:"pod"`
	UID       string `json:"uid"`
	Node      string `json:"node"`
	Port      uint16 `json:"port"`
}

func (i Identity) String() string { return fmt.Sprintf("%s (%s)", i.Pod, cmp.Or(i.Node, "outside")) }

// Outcome is how a probe ended.
type Outcome string

// The outcomes.
const (
	Answered     Outcome = "answered"
	Resolved     Outcome = "resolved" // a look-up that no request follows
	Healthy      Outcome = "healthy"  // a health check's 200
	ErrorStatus  Outcome = "error status"
	Stranded     Outcome = "redirect not followed"
	NoSuchName   Outcome = "no such name"
	LookupFailed Outcome = "look-up failed"
	Refused      Outcome = "refused"
	Reset        Outcome = "reset"
	TimedOut     Outcome = "timed out"
	Unreachable  Outcome = "unreachable"
	// LeftCluster means that the packet headed out, and the seal stopped it. It is never a proxy's refusal.
	LeftCluster Outcome = "left the cluster"
	// Garbled means that something answered, but not with this request's reply.
	Garbled Outcome = "garbled"
	// NotSent means that the client itself failed, which says nothing about the cluster.
	NotSent Outcome = "not sent"
)
