package run

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/provider/existing"
)

func TestAnExistingClusterGetsOnlyTheBackgroundThatIsAskedFor(t *testing.T) {
	g, p, own := NewWithT(t), profile.Profile{BackgroundServices: 3000}, existing.Target{Kubeconfig: "staging.yaml"}
	g.Expect(Options{}.WithBackground(p)).To(HaveField("BackgroundServices", 3000))
	g.Expect(Options{BackgroundServices: new(0)}.WithBackground(p)).To(HaveField("BackgroundServices", 0))
	g.Expect(Options{Existing: own}.WithBackground(p)).To(HaveField("BackgroundServices", 0))
	g.Expect(Options{Existing: own, BackgroundServices: new(50)}.WithBackground(p)).To(HaveField("BackgroundServices", 50))
	_, err := Options{BackgroundServices: new(-1)}.WithBackground(p)
	g.Expect(err).To(MatchError(ContainSubstring("from 0 to")))
}
