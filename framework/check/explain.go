package check

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/netdrill/netdrill/framework/history"
)

// How many subjects an explanation lists. Those that passed are there only for contrast.
const (
	listedFaulty = 8
	listedPassed = 3
)

// String says what was claimed, and what each client saw.
func (f Finding) String() string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 3, ' ', 0)
	fmt.Fprintln(table, f.Headline())
	for _, verdict := range []Verdict{Fail, Inconclusive, Pass} {
		details := slices.DeleteFunc(slices.Clone(f.Details), func(d Detail) bool { return d.Verdict != verdict })
		if verdict == Inconclusive && f.Verdict == Fail {
			// Pending details were only cut short by the failure.
			details = slices.DeleteFunc(details, func(d Detail) bool { return d.Pending })
		}
		listed := min(len(details), listedFaulty)
		if verdict == Pass {
			listed = min(len(details), listedPassed)
		}
		for _, detail := range details[:listed] {
			fmt.Fprintf(table, "  %s\t%s\n", detail.Subject, detail.Text)
		}
		if more := len(details) - listed; more > 0 {
			fmt.Fprintf(table, "  and %d more\t%s\n", more, verdict)
		}
	}
	for _, note := range append(f.whereFailed(), f.Notes...) {
		fmt.Fprintf(table, "  %s\n", note)
	}
	_ = table.Flush() // a strings.Builder does not fail
	return strings.TrimSuffix(text.String(), "\n")
}

// Headline states the claim.
func (f Finding) Headline() string {
	claim := f.Claim
	switch {
	case claim.Kind == history.Baseline && f.Verdict == Fail:
		return claim.Name + ": some paths stayed wrong while like ones were right"
	case claim.Kind == history.Baseline:
		return "no baseline: " + claim.Name
	case claim.Kind == history.HappensAfter:
		return fmt.Sprintf("%s: expected no sooner than %s after %s", claim.Name, claim.Deadline, claim.Cause.What)
	case claim.Kind == history.Endures || claim.Kind == history.Uncut:
		return fmt.Sprintf("%s: expected while %s", claim.Name, claim.Cause.What)
	case claim.Kind == history.KeepsPace:
		return fmt.Sprintf("%s: expected to take at most %d times as long as its controls", claim.Name, claim.Factor)
	case claim.Kind == history.NeverHappens:
		return fmt.Sprintf("%s: expected never to happen after %s", claim.Name, claim.Cause.What)
	case claim.Kind == history.StaysStale || claim.Kind == history.Misroutes:
		return fmt.Sprintf("%s: expected for longer than %s after %s", claim.Name, claim.Deadline, claim.Cause.What)
	case claim.Deadline.Limit > 0 && f.onlyInterrupted():
		return fmt.Sprintf("%s: expected no loss during %s", claim.Name, claim.Cause.What)
	case claim.Deadline.Limit > 0:
		return fmt.Sprintf("%s: expected within %s after %s", claim.Name, claim.Deadline, claim.Cause.What)
	case claim.Kind == history.Settles || claim.Kind == history.Serves:
		return fmt.Sprintf("%s: expected of every probe since %s", claim.Name, claim.Cause.What)
	default:
		return claim.Name
	}
}

// onlyInterrupted reports whether the claim failed, and only by loss before its deadline.
func (f Finding) onlyInterrupted() bool {
	return f.Verdict == Fail && !slices.ContainsFunc(f.Details, func(d Detail) bool { return d.Verdict == Fail && d.Violation != Interrupted })
}

// whereFailed names the nodes or DNS servers that the failing traffic passes, if that is not all of them.
func (f Finding) whereFailed() []string {
	var all, failed []string
	for _, detail := range f.Details {
		if detail.Via != "" && detail.Verdict != Inconclusive {
			all = append(all, detail.Via)
			if detail.Verdict == Fail {
				failed = append(failed, detail.Via)
			}
		}
	}
	slices.Sort(all)
	slices.Sort(failed)
	all = slices.Compact(all)
	failed = slices.Compact(failed)
	if len(failed) == 0 || len(failed) == len(all) {
		return nil
	}
	return []string{"only traffic through " + strings.Join(failed, " and ") + " failed"}
}

func seconds(d time.Duration) string { return fmt.Sprintf("%.1fs", d.Seconds()) }
