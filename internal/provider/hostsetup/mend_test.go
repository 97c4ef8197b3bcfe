package hostsetup

import (
	"errors"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/fixtures/agent/wire"
	"github.com/netdrill/netdrill/internal/base/progress"
)

// fakeDebian is a kernel as Debian boots it, under a Docker that loads no module.
type fakeDebian struct {
	machine wire.Machine
	refusal error
	applied []string
	said    strings.Builder
}

func newFakeDebian() *fakeDebian {
	machine := fitMachine()
	machine.InotifyInstances = 128
	machine.Missing = map[string]string{wire.BridgeNetfilter: "no such file", wire.IPVS: "no such file"}
	return &fakeDebian{machine: machine}
}

func (d *fakeDebian) examine() Report { return Report{Checks: assess(d.machine, flannel)} }

func (d *fakeDebian) apply(r remedy) error {
	order := strings.Join(r.agentArgs, " ")
	d.applied = append(d.applied, order)
	if d.refusal != nil {
		return d.refusal
	}
	switch order {
	case "load-module br_netfilter":
		delete(d.machine.Missing, wire.BridgeNetfilter)
	case "set-sysctl fs.inotify.max_user_instances 512":
		d.machine.InotifyInstances = 512
	}
	return nil
}

func (d *fakeDebian) mend() Report {
	return d.examine().mend(progress.New(&d.said), d.apply, d.examine)
}

func TestAStockKernelIsMendedOnceAndTheUserIsTold(t *testing.T) {
	g, kernel := NewWithT(t), newFakeDebian()
	for range 2 {
		g.Expect(kernel.mend().Checks).To(HaveEach(HaveField("Status", OK)))
		g.Expect(kernel.applied).To(HaveLen(2))
	}
	g.Expect(kernel.said.String()).To(And(
		ContainSubstring("load the kernel module br_netfilter"), ContainSubstring("from 128 to 512"), ContainSubstring("NETDRILL_NO_INSTALL=1")))
}

func TestARemedyThatFailsLeavesItsCauseAndTheFixByHand(t *testing.T) {
	kernel := newFakeDebian()
	kernel.refusal = errors.New("module not found")
	NewWithT(t).Expect(kernel.mend().Err()).To(MatchError(MatchRegexp("could not load .*: module not found; fix: sudo modprobe br_netfilter$")))
}

func TestAMachineThatCannotRunAClusterIsNotChanged(t *testing.T) {
	g, kernel := NewWithT(t), newFakeDebian()
	kernel.machine.MemoryBytes = gib
	g.Expect(kernel.mend().Err()).To(HaveOccurred())
	g.Expect(kernel.applied).To(BeEmpty())
}
