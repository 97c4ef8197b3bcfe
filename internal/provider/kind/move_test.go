package kind

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/framework/profile"
)

func TestAModeIsSetWithWhatItNeedsAndNothingElseChanges(t *testing.T) {
	const config = "kind: KubeProxyConfiguration\nmode: iptables\nipvs: {syncPeriod: 5s, strictARP: false}\n"
	g := NewWithT(t)
	g.Expect(withMode(config, profile.Profile{ProxyMode: profile.IPVS, Kubernetes: "v1.37.2"})).To(
		MatchYAML("{kind: KubeProxyConfiguration, mode: ipvs, ipvs: {syncPeriod: 5s, strictARP: true}}"))
	g.Expect(withMode(config, profile.Profile{ProxyMode: profile.NFTables, Kubernetes: "v1.30.14"})).To(
		MatchYAML("{kind: KubeProxyConfiguration, mode: nftables, ipvs: {syncPeriod: 5s, strictARP: false}, featureGates: {NFTablesProxyMode: true}}"))
}
