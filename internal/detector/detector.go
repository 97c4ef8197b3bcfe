package detector

import "time"

// skew is how far apart two healthy proxies may finish syncing the same change.
const skew = 1500 * time.Millisecond

// Alarm says when a detector first fired. At is zero if it never did.
type Alarm struct {
	Detector string
	At       time.Time
}

// Alarms replays one proxy's readings to each detector. peer holds another proxy's, taken at the same times, and
// patience is how long the detectors that read timestamps wait.
func Alarms(own, peer []Reading, patience time.Duration) []Alarm {
	// When the peer first synced a change that this proxy has not, and when this one first had such a change queued.
	var behindSince, queuedSince time.Time
	waited := func(since *time.Time, r Reading, change time.Time, slack time.Duration) bool {
		if !r.Scraped || change.Sub(r.LastSync) <= slack {
			*since = time.Time{}
		} else if since.IsZero() {
			*since = change
		}
		return !since.IsZero() && r.At.Sub(*since) > patience
	}
	detectors := []struct {
		name  string
		fires func(own, peer Reading) bool
	}{
		{"the process is gone", func(r, _ Reading) bool { return r.PID != own[0].PID }},
		{"/healthz fails", func(r, _ Reading) bool { return !r.Healthy }},
		{"/livez fails", func(r, _ Reading) bool { return !r.Live }},
		{"the metrics cannot be read", func(r, _ Reading) bool { return !r.Scraped }},
		{"a queued sync is not done", func(r, _ Reading) bool { return waited(&queuedSince, r, r.LastQueued, 0) }},
		{"the last sync is behind a peer's", func(r, other Reading) bool { return waited(&behindSince, r, other.LastSync, skew) }},
		{"the last sync is old", func(r, _ Reading) bool { return r.Scraped && r.At.Sub(r.LastSync) > patience }},
	}
	alarms := make([]Alarm, len(detectors))
	for i, d := range detectors {
		alarms[i].Detector = d.name
		for n := range min(len(own), len(peer)) {
			if d.fires(own[n], peer[n]) {
				alarms[i].At = own[n].At
				break
			}
		}
	}
	return alarms
}
