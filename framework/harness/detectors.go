package harness

import (
	"context"
	"time"

	"github.com/onsi/ginkgo/v2"
	"golang.org/x/sync/errgroup"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/diagnosis/detector"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
)

const (
	detectorTable = "When each detector first fired, from the start of the wedge"
	readEvery     = time.Second
)

// Detectors reads what an operator might monitor, on a node that is to be wedged and on a healthy peer.
type Detectors struct {
	env       *Env
	stop      func() error
	own, peer []detector.Reading
}

// WatchDetectors starts reading them.
func (e *Env) WatchDetectors(ctx context.Context, victim, peer string) *Detectors {
	ginkgo.GinkgoHelper()
	ctx, cancel := context.WithCancel(ctx)
	wedged, healthy := e.newReader(ctx, victim), e.newReader(ctx, peer)
	var reading errgroup.Group
	d := &Detectors{env: e, stop: func() error { cancel(); return reading.Wait() }}
	e.Require(d.read(wedged, healthy), "read the detectors")

	reading.Go(func() error {
		for tick := time.Tick(readEvery); ; {
			select {
			case <-ctx.Done():
				return nil
			case <-tick:
			}
			if err := d.read(wedged, healthy); err != nil && ctx.Err() == nil {
				return err
			}
		}
	})
	return d
}

func (e *Env) newReader(ctx context.Context, node string) *detector.Reader {
	ginkgo.GinkgoHelper()
	reader := detector.NewReader(ctx, e.node(node))
	ginkgo.DeferCleanup(reader.Close)
	return reader
}

func (d *Detectors) read(wedged, healthy *detector.Reader) error {
	own, err := wedged.Read()
	if err != nil {
		return err
	}
	other, err := healthy.Read()
	if err == nil {
		d.own, d.peer = append(d.own, own), append(d.peer, other)
	}
	return err
}

// Record stops reading, and fills a column of the reports' table. The canary is traffic through the wedged node since
// a change, which fires at its first probe that is not right for some pods after the programming deadline.
func (d *Detectors) Record(column string, wedge history.Moment, canary Window, pods model.Pods) {
	d.env.Require(d.stop(), "keep reading the detectors")
	d.record(column, wedge, d.own, d.peer, canary, pods)
}

// RecordPeer fills a column for the healthy node, where any alarm is a false one.
func (d *Detectors) RecordPeer(column string, wedge history.Moment, canary Window, pods model.Pods) {
	d.env.Require(d.stop(), "keep reading the detectors")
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
