package harness

import (
	"context"
	"sync"
	"time"

	"github.com/onsi/ginkgo/v2"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/internal/detector"
)

const (
	detectorTable = "When each detector first fired, from the start of the wedge"
	readEvery     = time.Second
)

// Detectors reads what an operator might monitor, on a node that is to be wedged and on a healthy peer.
type Detectors struct {
	env       *Env
	stop      func()
	own, peer []detector.Reading
}

// WatchDetectors starts reading them.
func (e *Env) WatchDetectors(ctx context.Context, victim, peer string) *Detectors {
	ginkgo.GinkgoHelper()
	d := &Detectors{env: e}
	wedged, healthy := e.node(victim), e.node(peer)
	read := func(ctx context.Context) error {
		own, err := detector.Read(ctx, wedged)
		if err != nil {
			return err
		}
		other, err := detector.Read(ctx, healthy)
		if err == nil {
			d.own, d.peer = append(d.own, own), append(d.peer, other)
		}
		return err
	}
	e.Require(read(ctx), "read the detectors")

	ctx, cancel := context.WithCancel(ctx)
	var reading sync.WaitGroup
	d.stop = func() { cancel(); reading.Wait() }
	reading.Go(func() {
		for tick := time.Tick(readEvery); ; {
			select {
			case <-ctx.Done():
				return
			case <-tick:
				_ = read(ctx) // a look that could not be taken says nothing of the proxy
			}
		}
	})
	return d
}

// Record stops reading, and fills a column of the reports' table. The canary is traffic through the wedged node since
// a change, which fires at its first probe that is not right for some pods after the programming deadline.
func (d *Detectors) Record(column string, wedge history.Moment, canary Window, pods model.Pods) {
	d.stop()
	d.record(column, wedge, d.own, d.peer, canary, pods)
}

// RecordPeer fills a column for the healthy node, where any alarm is a false one.
func (d *Detectors) RecordPeer(column string, wedge history.Moment, canary Window, pods model.Pods) {
	d.stop()
	d.record(column, wedge, d.peer, d.own, canary, pods)
}

func (d *Detectors) record(column string, wedge history.Moment, own, peer []detector.Reading, canary Window, pods model.Pods) {
	e := d.env
	missed, _ := check.FirstMiss(e.recorder.Snapshot(), canary.claim(history.Settles, pods, e.Deadlines.Programming))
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
