package docker

import (
	"testing"

	. "github.com/onsi/gomega"
)

func TestAnEngineIsDescribedByWhatItSays(t *testing.T) {
	const (
		older   = `{"NCPU": 8, "KernelVersion": "6.12.0-amd64"}`
		desktop = `{"NCPU": 4, "KernelVersion": "6.10.14-linuxkit", "FirewallBackend": {"Driver": "nftables"}}`
	)
	g := NewWithT(t)
	g.Expect(parseEngine([]byte(older), "6.12.0-amd64")).To(Equal(Engine{Cores: 8, Firewall: "iptables"}))
	for _, ourKernel := range []string{"6.12.0-amd64", ""} {
		g.Expect(parseEngine([]byte(desktop), ourKernel)).To(Equal(Engine{Cores: 4, Firewall: "nftables", OwnKernel: true}))
	}
}
