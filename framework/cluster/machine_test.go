package cluster

import (
	"testing"

	. "github.com/onsi/gomega"
)

func TestAHostWithoutAMachineCannotBeEnteredOrKilled(t *testing.T) {
	g := NewWithT(t)
	host := Host{Name: "theirs"}
	g.Expect(host.Shell(t.Context(), "true")).Error().To(MatchError("netdrill has no shell on theirs, which it did not boot"))
	g.Expect(host.Machine().Kill(t.Context())).To(MatchError(ErrNoMachine))
	g.Expect(host.Machine().Running(t.Context())).To(BeTrue())
}
