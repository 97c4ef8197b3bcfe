package cluster

import (
	"context"
	"encoding/json"
	"fmt"
	"net/netip"
	"strconv"

	"github.com/netdrill/netdrill/fixtures/clients"
	"github.com/netdrill/netdrill/framework/model"
)

// Host is a node, or another machine on the nodes' network.
type Host struct {
	Name string `json:"name"` // as profiles and messages write it: "worker2"
	// Hostname is what it calls itself, if that is known.
	Hostname string `json:"hostname,omitempty"`
	// Address is its main address, and IPv6 the other one in a dual-stack cluster, even if that family comes first.
	Address netip.Addr `json:"address"`
	IPv6    netip.Addr `json:"ipv6,omitzero"`
	// Addresses are those of all its interfaces.
	Addresses []netip.Addr `json:"addresses"`
	// Enter is what a user puts before a command to run it in the host, if that is known.
	Enter []string `json:"enter,omitempty"`

	machine Machine
}

// AddressIn returns the host's main address in a family.
func (h Host) AddressIn(family model.Family) netip.Addr { return family.First(h.Address, h.IPv6) }

// SetMachine is how a provider gives the way into a host.
func (h *Host) SetMachine(machine Machine) { h.machine = machine }

// Machine returns the way into the host. Where there is none, all that needs one fails with ErrNoMachine.
func (h Host) Machine() Machine {
	if h.machine == nil {
		return unreachable{h.Name}
	}
	return h.machine
}

func (h Host) String() string { return h.Name }

// Run runs a program as root in the host, and returns its output.
func (h Host) Run(ctx context.Context, args ...string) (string, error) {
	return h.Machine().Run(ctx, args...)
}

// Shell runs a script as root in the host, and stops at its first failing command.
// Values belong in args, which the script reads as $1, $2 and so on.
func (h Host) Shell(ctx context.Context, script string, args ...string) (string, error) {
	return h.Run(ctx, append([]string{"bash", "-ec", script, "netdrill"}, args...)...)
}

// ipvsDevice holds every Service's addresses, which come and go, and are no more one node's than another's.
const ipvsDevice = "kube-ipvs0"

// CurrentAddresses asks the host for the addresses of all its interfaces.
func (h Host) CurrentAddresses(ctx context.Context) ([]netip.Addr, error) {
	output, err := h.Run(ctx, "ip", "-json", "address", "show", "scope", "global")
	if err != nil {
		return nil, err
	}
	var links []struct {
		Name      string `json:"ifname"`
		Addresses []struct {
			Local netip.Addr `json:"local"`
		} `json:"addr_info"`
	}
	if err := json.Unmarshal([]byte(output), &links); err != nil {
		return nil, fmt.Errorf("read the addresses of %s: %w", h, err)
	}
	var addresses []netip.Addr
	for _, link := range links {
		for _, address := range link.Addresses {
			if address.Local.IsValid() && link.Name != ipvsDevice {
				addresses = append(addresses, address.Local)
			}
		}
	}
	return addresses, nil
}

// PodMTU returns the MTU of a pod's interface on a node, which is the path MTU between pods.
func (n Node) PodMTU(ctx context.Context) (int, error) {
	output, err := n.Shell(ctx, `nsenter --target "$(pgrep --full "^/agent serve --control=$1")" --net ip -json link show eth0 | jq '.[0].mtu'`,
		clients.PodSocket)
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(output)
}

// Put sends an empty HTTP PUT from the host, which is how backends take orders.
func (h Host) Put(ctx context.Context, url string) error {
	_, err := h.Run(ctx, "curl", "--silent", "--show-error", "--fail", "--noproxy", "*", "--max-time", "2", "--request", "PUT", url)
	return err
}
