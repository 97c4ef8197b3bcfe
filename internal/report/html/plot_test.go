package html

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/internal/report"
)

func TestSizesArePlottedByTheirLogarithmAndValuesFromZero(t *testing.T) {
	g, run := NewWithT(t), &report.Run{}
	for size, value := range map[int]float64{100: 1, 1000: 2, 10_000: 3.6} {
		point := history.Observation{Table: "Latency", Column: "Median", Point: &history.Point{Size: size, Value: value}}
		run.Scenarios = append(run.Scenarios, report.Scenario{Observations: []history.Observation{point, {Table: "Notes"}}})
	}
	tables := run.Tabulate()
	g.Expect(newPlot(run, tables[0]).Lines).To(ConsistOf(HaveField("Dots", []dot{{X: 0, Y: 75}, {X: 50, Y: 50}, {X: 100, Y: 10}})))
	g.Expect(newPlot(run, tables[1])).To(BeNil())
}
