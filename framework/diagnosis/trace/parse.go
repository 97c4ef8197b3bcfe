package trace

import (
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// mostPassages bounds what one node's trace may take of our memory.
const mostPassages = 20_000

var (
	event    = regexp.MustCompile(`^trace id (\w+) (\w+) (\S+) (\S+) (packet:|rule|policy) (.*)$`)
	verdict  = regexp.MustCompile(`^(.*?)\s*\(verdict (\w+)[^)]*\)$`)
	counters = regexp.MustCompile(`counter(?: packets \d+ bytes \d+)? ?`)
	entrance = regexp.MustCompile(`^(` + request + `|` + reply + `|` + wrapped + `)_(\d+)_(\w+)$`)
	field    = regexp.MustCompile(`\b(iif|oif|ip6? saddr|ip6? daddr|tcp flags ==) "?([^\s"]+)`)
)

// parser reads what `nft monitor trace` prints on one node.
type parser struct {
	node     string
	passages []*Passage
	// open has the latest passage with each of the kernel's ids, which it uses again.
	open map[string]*Passage
	// packets has the latest description of each. The first comes before the rule that says which flow it is of.
	packets map[string]string
}

func newParser(node string) *parser {
	return &parser{node: node, open: map[string]*Passage{}, packets: map[string]string{}}
}

func (p *parser) take(line string) {
	parts := event.FindStringSubmatch(strings.TrimSpace(line))
	if parts == nil || len(p.passages) >= mostPassages {
		return
	}
	id, kind, text := parts[1], parts[5], parts[6]
	rule := Rule{Family: parts[2], Table: parts[3], Chain: parts[4]}
	ours := rule.Table == table
	passage, known := p.open[id]
	entered := entrance.FindStringSubmatch(rule.Chain)
	last := slices.Contains([]string{routed, delivered, sent}, rule.Chain)
	switch {
	case ours && entered != nil && kind == "rule" && (entered[3] == entering || !known):
		p.begin(id, entered[1], entered[2])
	case ours && kind == "packet:" && !last:
		p.packets[id] = text // it may be of the next packet with this id
	case !known, ours && kind != "packet:":
	case kind == "packet:":
		passage.see(text)
		passage.Delivered = ours && rule.Chain == delivered
		passage.Sent = ours && rule.Chain == sent
	default:
		passage.meet(rule, kind, text)
	}
	if now := p.open[id]; now != nil && now.ended() {
		delete(p.open, id)
	}
}

func (p *Passage) ended() bool {
	return p.Delivered || p.Sent || slices.ContainsFunc(p.Rules, Rule.Drops)
}

func (p *parser) begin(id, part, flow string) {
	passage := &Passage{Node: p.node, Reply: part == reply, Wrapped: part == wrapped}
	passage.flow, _ = strconv.Atoi(flow) // it matched as digits
	passage.see(p.packets[id])
	delete(p.packets, id)
	p.open[id] = passage
	p.passages = append(p.passages, passage)
}

// see takes the packet as it now is.
func (p *Passage) see(packet string) {
	for _, found := range field.FindAllStringSubmatch(packet, -1) {
		switch name, value := found[1], found[2]; name {
		case "iif":
			p.In = value
		case "oif":
			p.Out = value
		case "ip saddr", "ip6 saddr":
			p.Source, _ = netip.ParseAddr(value) // what is no address stays unknown
		case "ip daddr", "ip6 daddr":
			p.Destination, _ = netip.ParseAddr(value)
		default:
			p.Reset = isReset(value)
		}
	}
}

// isReset reads TCP's flags, which nft gives by name if there is one, and otherwise as a number.
func isReset(flags string) bool {
	const resetBit = 0x04
	bits, _ := strconv.ParseUint(flags, 0, 8)
	return strings.Contains(flags, "rst") || bits&resetBit != 0
}

// meet notes a rule that matched, or a chain's policy.
func (p *Passage) meet(rule Rule, kind, text string) {
	if kind == "policy" {
		rule.Verdict, _, _ = strings.Cut(text, " ")
		if rule.Verdict != drop {
			return
		}
	} else if parts := verdict.FindStringSubmatch(text); parts != nil {
		rule.Text = strings.Join(strings.Fields(counters.ReplaceAllString(parts[1], "")), " ")
		rule.Verdict = parts[2]
	}
	p.Rules = append(p.Rules, rule)
}
