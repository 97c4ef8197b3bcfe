package run

import (
	"context"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/framework/profile"
)

func TestScenariosAtOnceLeaveRoomForTheCluster(t *testing.T) {
	for name, test := range map[string]struct {
		parallel, workers, cores int
		elsewhere                bool
		always, most             int
		sharesOutages            bool
	}{
		"one core":       {workers: 2, cores: 1, always: 1, most: 3},
		"two cores":      {workers: 2, cores: 2, always: 1, most: 3, sharesOutages: true},
		"four cores":     {workers: 2, cores: 4, always: 3, most: 5, sharesOutages: true},
		"five cores":     {workers: 5, cores: 5, always: 2, most: 4, sharesOutages: true},
		"ten nodes":      {workers: 9, cores: 2, always: 1, most: 3},
		"a large host":   {workers: 5, cores: 64, always: 8, most: 8, sharesOutages: true},
		"as asked":       {parallel: 4, workers: 5, cores: 2, always: 4, most: 4, sharesOutages: true},
		"one at a time":  {parallel: 1, workers: 2, cores: 8, always: 1, most: 1},
		"other machines": {elsewhere: true, workers: 9, cores: 2, always: 2, most: 2, sharesOutages: true},
	} {
		p := plan{Options: Options{Parallel: test.parallel}}
		p.cluster.Profile.Nodes = profile.Nodes{ControlPlanes: 1, Workers: test.workers}
		p.cluster.Offers.SharedProcessors = !test.elsewhere
		got := p.roomOn(test.cores)
		NewWithT(t).Expect([]int{got.always, got.most}).To(Equal([]int{test.always, test.most}), name)
		NewWithT(t).Expect(got.sharesOutages).To(Equal(test.sharesOutages), name)
	}
}

func TestAnEngineInAVirtualMachineGetsRoomByItsOwnCores(t *testing.T) {
	var p plan
	p.cluster.Cores = 2
	got := p.roomOn(16)
	NewWithT(t).Expect([]int{got.always, got.most}).To(Equal([]int{1, 1}))
}

func TestAScenarioNeedsMoreIdleCoresWithTwoFamilies(t *testing.T) {
	var p plan
	p.cluster.Offers.SharedProcessors = true
	single := p.roomOn(2).coresNeeded
	p.cluster.Profile.IPFamily = profile.Dual
	NewWithT(t).Expect(p.roomOn(2).coresNeeded).To(BeNumerically(">", single))
}

func TestMoreScenariosPlayOnlyWhileCoresAreIdle(t *testing.T) {
	for name, test := range map[string]struct {
		cores, eachTakes float64
		want             int32
	}{
		"a busy machine":      {cores: 0.5, eachTakes: 0.1, want: 1},
		"heavy scenarios":     {cores: 2, eachTakes: 1.5, want: 1},
		"ordinary scenarios":  {cores: 2, eachTakes: 0.7, want: 2},
		"scenarios that wait": {cores: 2, eachTakes: 0.1, want: 3},
	} {
		synctest.Test(t, func(t *testing.T) {
			var playing, peak, played atomic.Int32
			r := room{always: 1, most: 3, coresNeeded: scenarioCores, idleCores: func(context.Context) float64 {
				<-time.After(measureFor)
				return test.cores - test.eachTakes*float64(playing.Load())
			}}
			r.playEach(t.Context(), make([]Scenario, 10), func(Scenario) {
				peak.Store(max(peak.Load(), playing.Add(1)))
				<-time.After(15 * time.Second)
				playing.Add(-1)
				played.Add(1)
			})
			NewWithT(t).Expect([]int32{peak.Load(), played.Load()}).To(Equal([]int32{test.want, 10}), name)
		})
	}
}

func TestNoScenarioStartsOnceTheRunHasEnded(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	played := 0
	room{always: 1, most: 3, coresNeeded: scenarioCores, idleCores: measureIdleCores}.playEach(ctx, make([]Scenario, 3), func(Scenario) {
		played++
		stop()
	})
	NewWithT(t).Expect(played).To(Equal(1))
}

func TestBackgroundScenariosTakeOnlyAPlaceThatIsNotPromised(t *testing.T) {
	g := NewWithT(t)
	g.Expect(room{always: 1, most: 3}.besideBackground()).To(Equal(room{always: 1, most: 2}))
	g.Expect(room{always: 4, most: 4}.besideBackground()).To(Equal(room{always: 4, most: 4}), "as with --parallel")
}
