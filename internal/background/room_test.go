package background

import (
	"net/netip"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/framework/profile"
)

func TestWhatAMachineCannotHoldIsRefused(t *testing.T) {
	g := NewWithT(t)
	p, err := profile.Load(profile.Default)
	g.Expect(err).NotTo(HaveOccurred())
	usual := Machine{Cores: 2, MemoryBytes: 16 << 30}
	g.Expect(CheckRoom(10_000, p, usual)).To(Succeed())
	g.Expect(CheckRoom(0, p, Machine{Cores: 1, MemoryBytes: 1 << 30})).To(Succeed())
	g.Expect(CheckRoom(30_000, p, usual)).To(MatchError(ContainSubstring("2 cores")))
	g.Expect(CheckRoom(10_000, p, Machine{Cores: 8, MemoryBytes: 4 << 30})).To(MatchError(ContainSubstring("4096 MiB")))
	p.Subnets.Services = []netip.Prefix{netip.MustParsePrefix("10.96.0.0/22")}
	g.Expect(CheckRoom(1000, p, usual)).To(MatchError(ContainSubstring("10.96.0.0/22: the most is 824")))
}
