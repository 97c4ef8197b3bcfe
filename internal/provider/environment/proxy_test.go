package environment

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/framework/profile"
)

func TestAChartsKubeProxyMustBeSetAsItsProfileSays(t *testing.T) {
	g := NewWithT(t)
	p, err := profile.Load(profile.Default)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(compareKubeProxy(map[string]string{proxyMode: "iptables", syncPeriod: "5s"}, p)).To(Succeed())
	g.Expect(compareKubeProxy(map[string]string{proxyMode: "iptables", syncPeriod: "30s"}, p)).To(MatchError(HaveSuffix("its syncPeriod is 30s, and the profile's is 5s")))
	g.Expect(compareKubeProxy(nil, p)).To(MatchError(ContainSubstring("does not say how it is set")))
}
