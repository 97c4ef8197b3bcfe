package round

import "time"

// Path is a way in which a node reaches the canary.
type Path string

// The paths.
const (
	// Proxy is by the Service's cluster IP, over TCP and UDP.
	Proxy Path = "proxy"
	// PodNetwork is straight to the backend. It is the control for Proxy.
	PodNetwork Path = "pod-network"
	// DNS is a look-up of the backend's address.
	DNS Path = "dns"
)

// Paths returns them all.
func Paths() []Path { return []Path{Proxy, PodNetwork, DNS} }

// Standing is how a path came out of a round.
type Standing int

// The standings, from the best to the worst.
const (
	Passed Standing = iota + 1
	// Undecided means that the probes prove neither.
	Undecided
	// Missed means that some probes after the deadline were wrong, but not the last ones.
	Missed
	// Wrong means that it was so to the end.
	Wrong
)

// Reading is what a round showed of one path.
type Reading struct {
	Standing Standing
	// Text explains any standing but Passed.
	Text string
	// Answered means that a path which is Wrong had wrong answers, and not only none.
	Answered bool
}

// Result is what a round showed of one agent or, merged, of one node.
type Result struct {
	// Silence is why an agent gave no report, if it gave none.
	Silence string
	// Readings lacks the paths that were not probed.
	Readings map[Path]Reading
	// Latency is the time until the first right answer or, if none came, until the round's end. It is zero if it is not known.
	Latency time.Duration
	// Probes counts those after the deadline. Misrouted ones had the wrong backend's answer, and Failed are all other wrong ones.
	Probes, Misrouted, Failed int
	Watched                   map[string]Connections
}

// Connections are those made to a watched Service.
type Connections struct {
	Made, Failed int
	// Unreachable says how all the connections to one of its ports failed, if they did.
	Unreachable string
}

// WithoutCanary returns what the result is worth if the canary did not stay as it was planned.
func (r Result) WithoutCanary() Result { return Result{Silence: r.Silence, Watched: r.Watched} }

// Merge returns the result of a node from those of its agents. The worst of each thing counts.
func Merge(results ...Result) Result {
	merged := Result{Readings: map[Path]Reading{}, Watched: map[string]Connections{}}
	for _, r := range results {
		merged.Silence = max(merged.Silence, r.Silence)
		merged.Latency = max(merged.Latency, r.Latency)
		merged.Probes += r.Probes
		merged.Misrouted += r.Misrouted
		merged.Failed += r.Failed
		for path, reading := range r.Readings {
			merged.Readings[path] = worse(merged.Readings[path], reading)
		}
		for name, more := range r.Watched {
			all := merged.Watched[name]
			merged.Watched[name] = Connections{all.Made + more.Made, all.Failed + more.Failed, max(all.Unreachable, more.Unreachable)}
		}
	}
	return merged
}

func worse(a, b Reading) Reading {
	if b.Standing > a.Standing || b.Standing == a.Standing && b.Answered {
		return b
	}
	return a
}
