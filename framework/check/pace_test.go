package check_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/history"
)

func TestSpeedIsJudgedAgainstTheSlowestControl(t *testing.T) {
	const length, ms = 10 * second, time.Millisecond
	taking := func(took time.Duration) dataPlane {
		return spread(1, pods("web", 1)).altered(func(s *history.Sample) { s.Took = took })
	}
	for name, test := range map[string]struct {
		plane, control dataPlane
		saturated      time.Duration
		want           check.Verdict
	}{
		"just within the factor":          {taking(20 * ms), taking(2 * ms), 0, check.Pass},
		"just beyond it":                  {taking(21 * ms), taking(2 * ms), 0, check.Fail},
		"slow, as its control is":         {taking(400 * ms), taking(50 * ms), 0, check.Pass},
		"slow for less than half":         {taking(400*ms).then(4*second, taking(ms)), taking(2 * ms), 0, check.Pass},
		"slow for longer than the load":   {taking(400 * ms), taking(2 * ms), 4 * second, check.Fail},
		"slow on a mostly busy machine":   {taking(400 * ms), taking(2 * ms), 6 * second, check.Inconclusive},
		"with too few answers":            {taking(ms).then(second, always(history.TimedOut)), taking(2 * ms), 0, check.Inconclusive},
		"beside a control that is broken": {taking(ms), always(history.TimedOut), 0, check.Inconclusive},
	} {
		h := &history.History{Began: at(0), Ended: at(length), Streams: []history.Stream{
			stream(test.plane, 0, length, false), stream(taking(ms), 0, length, false), stream(test.control, 0, length, false),
		}}
		claim := history.Claim{Kind: history.KeepsPace, Cause: moment(0), Streams: []int{0}, Controls: []int{1, 2}, Factor: 10}
		finding := check.Claim(saturated(h, 0, test.saturated), claim)
		NewWithT(t).Expect(finding.Verdict).To(Equal(test.want), "%s: %s", name, finding)
	}
}

func TestThirtyThousandProbesRuleOutOneLossInTenThousand(t *testing.T) {
	NewWithT(t).Expect(1 / check.LossRuledOut(30_000)).To(BeNumerically("~", 10_015, 1))
}
