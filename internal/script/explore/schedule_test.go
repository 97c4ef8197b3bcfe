package explore

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

func TestTheSearchMakesWayForWhatItFindsAndKeepsHalfTheTime(t *testing.T) {
	g := NewWithT(t)
	s := schedule{time.Unix(0, 0), 10 * time.Minute}
	g.Expect(s.searchEnds(1, 0)).To(BeTemporally("<", s.searchEnds(0, 0)))
	g.Expect(s.searchEnds(0, 3)).To(BeTemporally("<", s.searchEnds(0, 0)))
	g.Expect(s.searchEnds(50, 50)).To(Equal(time.Unix(300, 0)))
	for news := range 20 {
		g.Expect(s.searchEnds(news, 0)).To(BeTemporally("<", s.shrinkingEnds(news)))
		g.Expect(s.shrinkingEnds(news)).To(BeTemporally("<", s.confirmingEnds()))
	}
}
