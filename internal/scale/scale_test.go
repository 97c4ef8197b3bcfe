package scale

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/drill"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/profile"
)

var (
	epoch    = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	deadline = history.Deadline{Name: "programming", Limit: 5 * time.Second}
	nodes    = []string{"worker", "worker2"}
)

// taking returns a change that worker follows at once, and worker2 after some time or, with zero, never.
func taking(latency time.Duration) change {
	c := change{cause: history.Moment{At: epoch}, reached: map[string]time.Time{"worker": epoch}, watched: epoch.Add(time.Minute)}
	if latency > 0 {
		c.reached["worker2"] = epoch.Add(latency)
	}
	return c
}

func TestOnlyANodeWithALateChangeFails(t *testing.T) {
	for latency, verdict := range map[time.Duration]check.Verdict{5 * time.Second: check.Pass, 6 * time.Second: check.Fail, 0: check.Fail} {
		g, made := NewWithT(t), changes{taking(time.Second), taking(latency), taking(2 * time.Second)}
		c := &cluster.Cluster{Nodes: []cluster.Node{{Host: cluster.Host{Name: nodes[0]}}, {Host: cluster.Host{Name: nodes[1]}}}}
		d := &drill.Drill{Config: drill.Config{Cluster: c}, Recorder: history.NewRecorder("scale/1", 0)}
		made.claim(d, deadline)
		g.Expect(check.History(d.Recorder.Snapshot()).Findings).To(HaveExactElements(HaveField("Verdict", check.Pass), HaveField("Verdict", verdict)))
		g.Expect(made.late(nodes, deadline)).To(Equal(map[check.Verdict]int{check.Fail: 1}[verdict]))
	}
}

func TestAPercentileIsGivenOnlyOfEnoughChanges(t *testing.T) {
	for count, wanted := range map[int]string{99: "too few changes", 100: "99.00", 200: "198.00"} {
		var made changes
		for i := range count {
			made = append(made, taking(time.Duration(count-i)*time.Second))
		}
		out := tables{history.NewRecorder("scale/1", 0), 1}
		out.latency(made, nodes, 0)
		NewWithT(t).Expect(out.recorder.Snapshot().Observations).To(ContainElement(
			And(HaveField("Row", "1 Services, worker2"), HaveField("Column", "99th percentile"), HaveField("Text", wanted))))
	}
}

func TestSizesArePlayedFromTheLeast(t *testing.T) {
	g := NewWithT(t)
	g.Expect(Sizes{1000, 100, 1000}.Scenarios(profile.Profile{})).To(HaveExactElements(HaveField("ID", "scale/100"), HaveField("ID", "scale/1000")))
	for _, wrong := range []Sizes{nil, {0}, {100, 1 << 20}} {
		g.Expect(wrong.Scenarios(profile.Profile{})).Error().To(MatchError(ContainSubstring("--services")))
	}
}
