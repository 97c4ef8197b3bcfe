package diagnosis

import (
	"net"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"github.com/netdrill/netdrill/framework/model"
)

// The second half of a conntrack entry is where replies come from, and go to.
var reply = regexp.MustCompile(`src=.* src=(\S+) dst=(\S+) sport=(\d+)`)

// tracked returns the backends of the entries that conntrack lists for a target.
func tracked(entries string, target model.Target) []netip.AddrPort {
	var backends []netip.AddrPort
	for _, entry := range reply.FindAllStringSubmatch(entries, -1) {
		backend, err := addrPort(entry[1], entry[3])
		if err == nil && backend != target.AddrPort() && !slices.Contains(backends, backend) {
			backends = append(backends, backend)
		}
	}
	return backends
}

// repliedTo returns the backends that conntrack expects to reply straight to an address.
func repliedTo(client netip.Addr, entries string) (backends []netip.AddrPort) {
	for _, entry := range reply.FindAllStringSubmatch(entries, -1) {
		if backend, err := addrPort(entry[1], entry[3]); err == nil && entry[2] == client.String() {
			backends = append(backends, backend)
		}
	}
	return backends
}

// sockets returns the local addresses in what ss lists.
func sockets(listing string) []netip.AddrPort {
	const localColumn = 3
	var found []netip.AddrPort
	for line := range strings.Lines(listing) {
		if columns := strings.Fields(line); len(columns) > localColumn {
			if socket, err := netip.ParseAddrPort(strings.Replace(columns[localColumn], "*", "[::]", 1)); err == nil {
				found = append(found, socket)
			}
		}
	}
	return found
}

func addrPort(address, port string) (netip.AddrPort, error) {
	return netip.ParseAddrPort(net.JoinHostPort(address, port))
}
