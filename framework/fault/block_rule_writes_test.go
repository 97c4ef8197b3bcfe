package fault

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/framework/cluster"
)

func TestBlockedWritesAreProvenByACounterOrAWaitingSync(t *testing.T) {
	g := NewWithT(t)
	page := func(text string) cluster.Metrics {
		metrics, err := cluster.ParseMetrics(text)
		g.Expect(err).NotTo(HaveOccurred())
		return metrics
	}
	g.Expect(failedToWrite("failures", nil, page("failures 2"))).To(BeTrue())
	g.Expect(failedToWrite("failures", page("failures 2"), page("failures 2"))).To(BeFalse())
	g.Expect(failedToWrite("", nil, page(cluster.LastSync+" 10\n"+cluster.LastQueued+" 12"))).To(BeTrue())
	g.Expect(failedToWrite("", nil, page(cluster.LastSync+" 13\n"+cluster.LastQueued+" 12"))).To(BeFalse())
}
