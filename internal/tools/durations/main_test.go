package main

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/internal/report"
)

func TestADurationIsTheMedianOfTheRunsThatReachedTheEnd(t *testing.T) {
	g := NewWithT(t)
	var runs []*report.Run
	for seconds, verdict := range map[float64]check.Verdict{1: check.Fail, 2: check.Inconclusive, 10: check.Pass, 11.2: check.KnownDeviation, 400: check.Pass} {
		runs = append(runs, &report.Run{Scenarios: []report.Scenario{{ID: "test/one", Verdict: verdict, Seconds: seconds}}})
	}
	shared := &report.Run{Scenarios: []report.Scenario{{ID: "test/one", Verdict: check.Pass, Seconds: 90, SharedWith: []string{"test/two"}}}}
	seconds, _ := usualSeconds("test/one", append(runs, shared, shared))
	g.Expect(seconds).To(Equal(12))

	_, known := usualSeconds("wedge/frozen", runs)
	g.Expect(known).To(BeTrue(), "what no run played keeps its duration")
	_, known = usualSeconds("test/two", runs)
	g.Expect(known).To(BeFalse())
}
