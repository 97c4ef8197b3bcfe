package replay

import (
	"fmt"
	"slices"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/internal/script"
)

func TestTurnsHaveEveryRouteAndStartWithWhatChanged(t *testing.T) {
	turnsOf := func(services, each int) (*play, [][]route) {
		p := &play{}
		routes := []route{{service: controlName}}
		for i := range services {
			name := fmt.Sprint("s", i)
			routes = append(routes, slices.Repeat([]route{{service: script.Ref{Name: name}, path: path{target: model.Target{Service: name}}}}, each)...)
		}
		return p, p.turns(routes, model.State{}, model.State{Services: []model.Service{{Name: "s2"}}})
	}
	g := NewWithT(t)
	p, turns := turnsOf(100, 10)
	g.Expect(turns).To(HaveEach(And(ContainElement(route{service: controlName}), WithTransform(func(turn []route) int { return len(turn) }, BeNumerically("<=", turnSize+1)))))
	g.Expect(slices.Concat(turns...)).To(HaveLen(1000 + len(turns)))
	g.Expect(turns[0][1].service.Name).To(Equal("s2"))
	g.Expect(p.unchecked.Lines()).To(ConsistOf(HavePrefix("how soon 76 of the 100 Services")))

	p, turns = turnsOf(leastInATurn, turnSize)
	g.Expect(turns).To(HaveLen(1))
	g.Expect(p.unchecked).To(BeEmpty())
}
