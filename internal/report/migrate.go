package report

import (
	"strings"

	"github.com/netdrill/netdrill/framework/check"
)

// migrate fills in the fields that a report of the first release has only as text. The wordings here are that
// release's, and must not follow later ones.
func (r *Run) migrate() {
	if r.Digests == nil {
		r.Digests = digestsIn(r.Environment)
	}
	for i := range r.Scenarios {
		if scenario := &r.Scenarios[i]; scenario.Explanation == "" {
			scenario.deriveFromReason()
		}
	}
}

func digestsIn(environment map[string]string) map[string]string {
	digests := map[string]string{}
	for name, value := range environment {
		if image, isImage := strings.CutPrefix(name, "image "); isImage {
			digests[image] = value
		}
	}
	return digests
}

func (s *Scenario) deriveFromReason() {
	s.Explanation, _, _ = strings.Cut(s.Reason, "\n  diagnosis: ")
	s.Explanation, _, _ = strings.Cut(s.Explanation, "\n  evidence: ")

	links, deviates := strings.CutPrefix(FirstLine(s.Reason), "known deviation, ")
	switch {
	case deviates && s.Verdict == check.KnownDeviation:
		s.KnownBugs = strings.Split(links, " and ")
	case s.Reason == "not run: the cluster did not come up":
		s.NotRun = NoCluster
	case strings.HasPrefix(s.Reason, "not run: "):
		s.NotRun = EndedEarly
	}
}
