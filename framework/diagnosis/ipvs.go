package diagnosis

import (
	"encoding/hex"
	"net/netip"
	"strconv"
	"strings"

	"github.com/netdrill/netdrill/framework/model"
)

// inIPVS returns the real servers to which /proc/net/ip_vs sends new connections for a target. One that is only
// being drained has no weight.
func inIPVS(table string, target model.Target) []netip.AddrPort {
	const weightColumn = 3
	backends, ours := []netip.AddrPort{}, false
	for line := range strings.Lines(table) {
		switch words := strings.Fields(line); {
		case len(words) < 2:
		case words[0] != "->":
			ours = words[0] == string(target.Protocol.Transport()) && ipvsAddress(words[1]) == target.AddrPort()
		case ours && len(words) > weightColumn && words[weightColumn] != "0":
			if backend := ipvsAddress(words[1]); backend.IsValid() {
				backends = append(backends, backend)
			}
		}
	}
	return backends
}

// ipvsAddress reads "0A600001:01BB" or "[fd00:0010:…]:01BB". Anything else is the zero address.
func ipvsAddress(text string) netip.AddrPort {
	colon := strings.LastIndexByte(text, ':')
	raw, _ := hex.DecodeString(strings.NewReplacer("[", "", "]", "", ":", "").Replace(text[:colon+1]))
	address, _ := netip.AddrFromSlice(raw)
	port, _ := strconv.ParseUint(text[colon+1:], 16, 16)
	return netip.AddrPortFrom(address, uint16(port))
}
