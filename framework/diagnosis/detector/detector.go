package detector

import "time"

// skew is how far apart two healthy proxies may finish syncing the same change.
const skew = 1500 * time.Millisecond

// Alarm says when a detector first fired. At is zero if it never did.
type Alarm struct {
	Detector string
	At       time.Time
	// Unavailable means that the proxy, while it was still healthy, did not offer what the detector reads.
	Unavailable bool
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
	healthy := own[0]
	detectors := []struct {
		name    string
		offered bool
		fires   func(own, peer Reading) bool
	}{
		{"the process is gone", true, func(r, _ Reading) bool { return r.PID != healthy.PID }},
		{"/healthz fails", healthy.Healthy, func(r, _ Reading) bool { return !r.Healthy }},
		{"/livez fails", healthy.Live, func(r, _ Reading) bool { return !r.Live }},
		{"the metrics cannot be read", healthy.Scraped, func(r, _ Reading) bool { return !r.Scraped }},
		{"a queued sync is not done", healthy.Scraped, func(r, _ Reading) bool { return waited(&queuedSince, r, r.LastQueued, 0) }},
		{"the last sync is behind a peer's", healthy.Scraped, func(r, other Reading) bool { return waited(&behindSince, r, other.LastSync, skew) }},
		{"the last sync is old", healthy.Scraped, func(r, _ Reading) bool { return r.Scraped && r.At.Sub(r.LastSync) > patience }},
	}
	alarms := make([]Alarm, len(detectors))
	for i, d := range detectors {
		alarms[i] = Alarm{Detector: d.name, Unavailable: !d.offered}
		for n := range min(len(own), len(peer)) {
			if d.offered && d.fires(own[n], peer[n]) {
				alarms[i].At = own[n].At
				break
			}
		}
	}
	return alarms
}
