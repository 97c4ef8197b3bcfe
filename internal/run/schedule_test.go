package run

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/framework/profile"
)

func TestScenariosAtOnceLeaveRoomForTheCluster(t *testing.T) {
	for name, test := range map[string]struct {
		options              Options
		elsewhere            bool
		workers, cores, want int
	}{
		"one core":       {workers: 2, cores: 1, want: 1},
		"two cores":      {workers: 2, cores: 2, want: 1},
		"four cores":     {workers: 2, cores: 4, want: 3},
		"five cores":     {workers: 5, cores: 5, want: 2},
		"six nodes":      {workers: 5, cores: 2, want: 1},
		"ten nodes":      {workers: 9, cores: 2, want: 1},
		"a large host":   {workers: 5, cores: 64, want: 8},
		"as asked":       {options: Options{Parallel: 4}, workers: 5, cores: 2, want: 4},
		"other machines": {elsewhere: true, workers: 9, cores: 2, want: 2},
	} {
		p := plan{Options: test.options}
		p.cluster.Profile.Nodes = profile.Nodes{ControlPlanes: 1, Workers: test.workers}
		p.cluster.Offers.SharedProcessors = !test.elsewhere
		NewWithT(t).Expect(p.atOnce(test.cores)).To(Equal(test.want), name)
	}
}
