package rejudge_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/internal/report"
	"github.com/netdrill/netdrill/internal/report/rejudge"
)

func FuzzAFlagIsRefusedOrDemandsSomething(f *testing.F) {
	for _, seed := range []string{"programming=2s", " node loss = -1s", "udp/*", "udp/[", "cilium-ebpf@1.37", "@"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		g := NewWithT(t)
		if deadlines, err := rejudge.ParseDeadlines([]string{text}); err == nil {
			g.Expect(deadlines).To(HaveEach(BeNumerically(">", 0)))
		}
		if required, err := rejudge.ParseRequired([]string{text}, []string{"udp/one"}); err == nil {
			g.Expect(required.Missing([]*report.Run{{Profile: "no@such"}})).NotTo(BeEmpty())
		}
	})
}
