package health

import (
	"fmt"

	"github.com/netdrill/netdrill/internal/monitor/round"
)

// census is how one path came out of a round on all nodes. It tells a node's fault from one that they share.
type census struct {
	path round.Path
	// judged counts the nodes on which the path was decided either way.
	judged, passed, wrong int
	// wrongAnswers means that some node reached a name server, and was told the wrong thing.
	wrongAnswers bool
	text         string
}

func takeCensus(path round.Path, results map[string]round.Result) census {
	c := census{path: path}
	var example, itsText string
	for node, result := range results {
		switch reading := result.Readings[path]; reading.Standing {
		case round.Passed:
			c.passed++
		case round.Wrong:
			c.wrong++
			c.wrongAnswers = c.wrongAnswers || faultOfDNS(path, reading)
			if example == "" || node < example {
				example = node
				itsText = reading.Text
			}
		case round.Missed:
		default:
			continue
		}
		c.judged++
	}
	c.text = fmt.Sprintf("on %d of %d nodes, such as %s, %s", c.wrong, c.judged, example, itsText)
	return c
}

// hasControl reports whether enough nodes were right for one that was wrong to be at fault itself.
func (c census) hasControl() bool {
	if c.path == round.Proxy { // one that followed shows that the change could be followed
		return c.judged > c.wrong
	}
	// A few may miss a dead name server by luck, and a backend's own node reaches it whatever happens.
	return c.passed > 0 && 2*c.passed >= c.judged-1
}

// shared reports whether the path was wrong, and no node is to blame.
func (c census) shared() bool { return c.wrong > 0 && !c.hasControl() || c.wrongAnswers }
