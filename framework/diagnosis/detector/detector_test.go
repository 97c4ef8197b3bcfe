package detector_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/framework/diagnosis/detector"
)

var epoch = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

func at(seconds int) time.Time { return epoch.Add(time.Duration(seconds) * time.Second) }

// readings are those of a proxy that syncs a change every four seconds, as spoil leaves them from the fifth on.
func readings(spoil func(*detector.Reading)) []detector.Reading {
	made := make([]detector.Reading, 30)
	for i := range made {
		made[i] = detector.Reading{At: at(i), PID: "7", Healthy: true, Live: true, Scraped: true, LastSync: at(i - i%4), LastQueued: at(i - i%4)}
		if i >= 5 {
			spoil(&made[i])
		}
	}
	return made
}

func TestEachWedgeFiresItsOwnDetectors(t *testing.T) {
	const old, behind = "the last sync is old", "the last sync is behind a peer's"
	for name, test := range map[string]struct {
		spoil func(*detector.Reading)
		fired map[string]time.Time
	}{
		"healthy":   {func(*detector.Reading) {}, map[string]time.Time{}},
		"restarted": {func(r *detector.Reading) { r.PID = "8" }, map[string]time.Time{"the process is gone": at(5)}},
		"frozen": {
			func(r *detector.Reading) { *r = detector.Reading{At: r.At, PID: r.PID} },
			map[string]time.Time{"/healthz fails": at(5), "/livez fails": at(5), "the metrics cannot be read": at(5)},
		},
		"deaf": {func(r *detector.Reading) { r.LastSync, r.LastQueued = at(4), at(4) }, map[string]time.Time{old: at(15), behind: at(19)}},
		"failing": {
			func(r *detector.Reading) { r.LastSync = at(4) },
			map[string]time.Time{old: at(15), behind: at(19), "a queued sync is not done": at(19)},
		},
	} {
		fired := map[string]time.Time{}
		for _, alarm := range detector.Alarms(readings(test.spoil), readings(func(*detector.Reading) {}), 10*time.Second) {
			if !alarm.At.IsZero() {
				fired[alarm.Detector] = alarm.At
			}
		}
		NewWithT(t).Expect(fired).To(Equal(test.fired), name)
	}
}

func TestWhatAHealthyProxyDoesNotOfferCannotFire(t *testing.T) {
	own := []detector.Reading{{At: at(0), PID: "7", Healthy: true}, {At: at(1), PID: "7"}}
	NewWithT(t).Expect(detector.Alarms(own, own, time.Second)).To(ContainElements(
		detector.Alarm{Detector: "/healthz fails", At: at(1)}, detector.Alarm{Detector: "/livez fails", Unavailable: true}))
}
