package html_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/internal/report/reporttest"
)

// BenchmarkJudgeAndRender has the same history at its own length and at ten times that.
func BenchmarkJudgeAndRender(b *testing.B) {
	for _, times := range []int{1, 10} {
		b.Run(fmt.Sprint(times, "x"), func(b *testing.B) {
			run := reporttest.Copy(b)
			probes := 0
			for _, id := range []string{reporttest.Wedge, reporttest.NodeLoss, reporttest.Quick, reporttest.Deviating} {
				run.EditHistory(id, func(h *history.History) { probes += thicken(h, times) })
			}
			for b.Loop() {
				render(b, run)
			}
			b.ReportMetric(float64(probes), "probes")
		})
	}
}

// thicken has every probe happen several times over, and returns how many there then are.
func thicken(h *history.History, times int) (probes int) {
	for i, stream := range h.Streams {
		h.Streams[i].Samples = nil
		for _, sample := range stream.Samples {
			for range times {
				sample.Start = sample.Start.Add(time.Nanosecond)
				h.Streams[i].Samples = append(h.Streams[i].Samples, sample)
			}
		}
		probes += len(h.Streams[i].Samples)
	}
	return probes
}
