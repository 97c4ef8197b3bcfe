package diagnosis

import (
	"net/netip"
	"slices"
	"testing"

	. "github.com/onsi/gomega"
)

func FuzzDumpsYieldOnlyRealAddresses(f *testing.F) {
	f.Add("-A KUBE-SERVICES -d 10.96.4.7/32 -p udp --dport 6000 -j A\n-A A -j B\n-A B -j A\n-A B -j DNAT --to-destination 10.244.2.5:6000\n")
	f.Add("\telements = { 10.96.4.7 . udp . 6000 : goto a }\n\tchain a {\n\t\tjump a\n\t\tdnat ip to 10.244.2.5:6000\n\t}\n")
	f.Add("UDP  0A600407:1770 rr\n  -> 0AF40205:1770 Masq 1 0 0\n  -> nonsense Masq 1 0 0\n")
	f.Add("udp 17 29 src=10.244.1.2 dst=10.96.4.7 sport=1 dport=6000 src=10.244.2.5 dst=10.244.1.2 sport=6000 dport=1\n")
	f.Add("UNCONN 0 0 *:6000 *:*\nLISTEN 0 4096 [::1]:7000 [::]:*\n")
	f.Fuzz(func(t *testing.T, dump string) {
		for _, address := range slices.Concat(inIPTables(dump, clusterIP), inNFTables(dump, clusterIP), inIPVS(dump, clusterIP),
			tracked(dump, clusterIP), repliedTo(netip.MustParseAddr("10.244.1.2"), dump), sockets(dump)) {
			NewWithT(t).Expect(address.IsValid()).To(BeTrue(), "%v would be blamed as a stale backend", address)
		}
	})
}
