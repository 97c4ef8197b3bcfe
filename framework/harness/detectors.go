package harness

import (
	"context"

	"github.com/onsi/ginkgo/v2"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/diagnosis/detector"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
)

const detectorTable = "When each detector first fired, from the start of the wedge"

// Detectors reads what an operator might monitor, on a node that is to be wedged and on a healthy peer.
type Detectors struct {
	env   *Env
	watch *detector.Watch
}

// WatchDetectors starts reading them.
func (e *Env) WatchDetectors(ctx context.Context, victim, peer string) *Detectors {
	ginkgo.GinkgoHelper()
	wedged, err := e.Cluster.Node(victim)
	e.Require(err, "find "+victim)
	healthy, err := e.Cluster.Node(peer)
	e.Require(err, "find "+peer)
	watch, err := detector.StartWatch(ctx, wedged, healthy)
	e.Require(err, "read the detectors")
	ginkgo.DeferCleanup(func() { _, _, _ = watch.Stop() }) // Record reports an error
	return &Detectors{env: e, watch: watch}
}

// Record stops reading, and fills a column of the reports' table. The canary is traffic through the wedged node since
// a change, which fires at its first probe that is not right for some pods after the programming deadline.
func (d *Detectors) Record(column string, wedge history.Moment, canary Window, pods model.Pods) {
	wedged, healthy, err := d.watch.Stop()
	d.env.Require(err, "keep reading the detectors")
	d.record(column, wedge, wedged, healthy, canary, pods)
}

// RecordPeer fills a column for the healthy node, where any alarm is a false one.
func (d *Detectors) RecordPeer(column string, wedge history.Moment, canary Window, pods model.Pods) {
	wedged, healthy, err := d.watch.Stop()
	d.env.Require(err, "keep reading the detectors")
	d.record(column, wedge, healthy, wedged, canary, pods)
}

func (d *Detectors) record(column string, wedge history.Moment, own, peer []detector.Reading, canary Window, pods model.Pods) {
	e := d.env
	missed, _ := check.FirstMiss(e.snapshot(), canary.claim(history.Settles, pods, e.Deadlines.Programming))
	alarms := detector.Alarms(own, peer, 2*e.Cluster.Profile.Timings.SyncPeriod)
	for _, alarm := range append(alarms, detector.Alarm{Detector: "the canary is stale", At: missed}) {
		switch {
		case alarm.Unavailable:
			e.Note(detectorTable, alarm.Detector, column, "not offered")
		case alarm.At.IsZero():
			e.Note(detectorTable, alarm.Detector, column, "not in "+tenths(history.Now().Sub(wedge.At)))
		default:
			e.noteTime(detectorTable, alarm.Detector, column, max(0, alarm.At.Sub(wedge.At)))
		}
	}
}
