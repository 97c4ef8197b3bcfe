package harness

import (
	"fmt"
	"time"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
)

// RecordSettling puts in a table of the reports how long traffic took to settle on some pods, or that it had not by a
// deadline. It claims nothing.
func (w Window) RecordSettling(table, row, column string, pods model.Pods, deadline history.Deadline) {
	e := w.traffic.env
	switch finding := e.drill.Judge(w.ctx, w.claim(history.Settles, pods, deadline)); finding.Verdict {
	case check.Pass:
		e.noteTime(table, row, column, finding.Took)
	case check.Fail:
		e.Note(table, row, column, "missed")
	default:
		e.Note(table, row, column, "undetermined")
	}
}

// RecordAnswers puts in a table of the reports how each stream's latest probes ended, with a row for each client.
// It claims nothing.
func (t Traffic) RecordAnswers(table string, column func(model.Target) string) {
	const latest = 20
	streams := t.env.snapshot().Streams
	for _, index := range t.streams {
		stream := streams[index]
		samples := stream.Samples[max(0, len(stream.Samples)-latest):]
		answered := 0
		for _, sample := range samples {
			if sample.Outcome == history.Answered {
				answered++
			}
		}
		row := stream.Client.String()
		if family := stream.Target.Family(); family != t.env.Cluster.MainFamily() {
			row += ", " + string(family)
		}
		t.env.Note(table, row, column(stream.Target), fmt.Sprintf("%d of %d", answered, len(samples)))
	}
}

// Note puts text in a table of the reports. It claims nothing.
func (e *Env) Note(table, row, column, text string) {
	e.drill.Recorder.AddObservation(history.Observation{Table: table, Row: row, Column: column, Text: text})
}

func (e *Env) noteTime(table, row, column string, took time.Duration) {
	seconds := took.Round(time.Millisecond).Seconds()
	e.drill.Recorder.AddObservation(history.Observation{Table: table, Row: row, Column: column, Text: tenths(took), Seconds: &seconds})
}

func tenths(d time.Duration) string { return fmt.Sprintf("%.1fs", d.Seconds()) }
