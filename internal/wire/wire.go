// Package wire is what agents say to each other and to the suite. Like the agent, it uses only the standard library.
package wire

import (
	"net/netip"
	"time"
)

// Reply is a backend's answer: who it is, and what it saw.
type Reply struct {
	Namespace string         `json:"namespace"`
	App       string         `json:"app"`
	Pod       string         `json:"pod"`
	UID       string         `json:"uid"`
	Node      string         `json:"node"`
	Port      uint16         `json:"port"`
	Source    netip.AddrPort `json:"source"`
	// Echo repeats the request's first word, so that a reply cannot be taken for another's.
	Echo string `json:"echo"`
}

// Version changes when an agent and a suite from before the change would misunderstand those from after it.
const Version = 1

// Description is what an agent says of itself when it is asked.
type Description struct {
	Version int `json:"version"`
	// Addresses are those of all the interfaces in its network.
	Addresses []netip.Addr `json:"addresses"`
}

// Hello is a client's first message on a control connection, and its answer to a Ping. Batches of samples follow.
type Hello struct {
	Clock time.Time `json:"clock"`
}

// Probe orders a client to probe at a steady rate until the control connection closes.
type Probe struct {
	// Ping makes it no order, but a request for another Hello. None may follow an order.
	Ping bool `json:"ping,omitempty"`
	// Amend makes it a change to a stream that is running: to go on at Interval or, if that is zero, to stop.
	Amend bool `json:"amend,omitempty"`

	Stream   int            `json:"stream"`
	Protocol string         `json:"protocol"` // HTTP, HTTPS, WebSocket, TCP or UDP; empty to look a name up and no more
	Address  netip.AddrPort `json:"address"`  // with a Lookup, only its port counts
	Source   netip.Addr     `json:"source"`   // zero to let the kernel choose
	Lookup   *Lookup        `json:"lookup,omitempty"`
	// Path is what HTTP asks for, if not "/". With Check, any 200 will do, and need not be a backend's reply.
	Path  string `json:"path,omitempty"`
	Check bool   `json:"check,omitempty"`
	// Held sends every request over one TCP connection, or one UDP flow, instead of a new one each.
	Held bool `json:"held,omitempty"`
	// Size pads each UDP or raw TCP request, and its reply, to this many bytes.
	Size     int           `json:"size,omitempty"`
	Interval time.Duration `json:"interval"`
	Timeout  time.Duration `json:"timeout"`
}

// Lookup is a DNS query that precedes each request.
type Lookup struct {
	Name      string         `json:"name"`
	Type      string         `json:"type,omitempty"` // AAAA or SRV; empty for A
	Server    netip.AddrPort `json:"server"`
	Transport string         `json:"transport"` // UDP or TCP
}

// Sample is the result of one probe. A stream's samples arrive in the order in which they started.
type Sample struct {
	Stream    int            `json:"stream"`
	Start     time.Time      `json:"start"`
	Lag       time.Duration  `json:"lag"`
	Took      time.Duration  `json:"took"`
	Outcome   string         `json:"outcome"`
	Error     string         `json:"error,omitempty"`
	Reply     *Reply         `json:"reply,omitempty"`
	ReplyFrom netip.AddrPort `json:"replyFrom,omitzero"`
	Records   []string       `json:"records,omitempty"`
	Status    int            `json:"status,omitempty"`
	Redirect  string         `json:"redirect,omitempty"`
}

// The paths at which a follower redirects to its leader, by name and by address. The leader answers both.
const (
	WritePath          = "/write"
	WriteByAddressPath = "/write-by-address"
)

// Outcomes, as the history package defines them.
const (
	Answered     = "answered"
	Resolved     = "resolved"
	Healthy      = "healthy"
	ErrorStatus  = "error status"
	Stranded     = "redirect not followed"
	NoSuchName   = "no such name"
	LookupFailed = "look-up failed"
	Refused      = "refused"
	Reset        = "reset"
	TimedOut     = "timed out"
	Unreachable  = "unreachable"
	LeftCluster  = "left the cluster"
	Garbled      = "garbled"
	NotSent      = "not sent"
)

// Machine is what a privileged container finds out about the kernel that the engine runs on.
type Machine struct {
	Kernel           string            `json:"kernel"`
	CgroupVersion    int               `json:"cgroupVersion"`
	Controllers      []string          `json:"controllers"`
	Missing          map[string]string `json:"missing"` // kernel feature → what happened when it was tried
	MayLowerOOMScore bool              `json:"mayLowerOOMScore"`
	InotifyInstances int               `json:"inotifyInstances"`
	InotifyWatches   int               `json:"inotifyWatches"`
	MemoryBytes      uint64            `json:"memoryBytes"`
	FreeDiskBytes    uint64            `json:"freeDiskBytes"`
}

// The kernel features that Machine reports on, named after their modules.
const (
	NFTables        = "nf_tables"
	Conntrack       = "nf_conntrack"
	BridgeNetfilter = "br_netfilter"
	VXLAN           = "vxlan"
	IPVS            = "ip_vs"
	IPv6            = "ipv6"
)
