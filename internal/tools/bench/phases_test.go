package main

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/framework/history"
)

func TestScenariosThatRunSideBySideCountOnce(t *testing.T) {
	period := func(from, until int64) history.Period {
		return history.Period{From: time.Unix(from, 0), Until: time.Unix(until, 0)}
	}
	NewWithT(t).Expect(covered([]history.Period{period(20, 25), period(0, 10), period(2, 4), period(8, 12)})).To(Equal(17 * time.Second))
}
