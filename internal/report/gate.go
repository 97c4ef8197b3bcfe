package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/netdrill/netdrill/framework/check"
)

// Gate gives one verdict on several runs.
type Gate struct {
	Entries []Entry
	// Problems are results that are missing or could not be read, and belong to no entry. Any one blocks the gate.
	Problems []string
	// Notes are for the reader, and block nothing.
	Notes []string
}

// Entry is one run that a gate expects.
type Entry struct {
	Name string
	// Run is nil if there is no report.
	Run *Run
	// Scenarios are the ids of those that the run must have.
	Scenarios []string
	// Objections say why the run cannot pass, whatever its verdicts are.
	Objections []string
	// Advisory marks the run of a profile that nobody has seen boot. It is shown, and does not count.
	Advisory bool
}

// Verdict is pass, fail or inconclusive: the gravest of the entries that count. Without any, it is no pass.
func (g Gate) Verdict() check.Verdict {
	counted := g.counted()
	verdict := check.Pass
	if len(g.Problems) > 0 || len(counted) == 0 {
		verdict = check.Inconclusive
	}
	for _, entry := range counted {
		if outcome := entry.outcome(); outcome.Blocks() {
			verdict = check.Worse(verdict, outcome)
		}
	}
	return verdict
}

// Outcome is the verdict to show. Runs that only reproduced known bugs, or shards with nothing to play, get through
// the gate, but are no pass.
func (g Gate) Outcome() check.Verdict {
	switch verdict := g.Verdict(); {
	case verdict != check.Pass || g.count(check.Pass) > 0:
		return verdict
	case g.count(check.KnownDeviation) > 0:
		return check.KnownDeviation
	default:
		return check.Skipped
	}
}

// Summary returns the verdict, why it is not a pass, and the table of scenarios by run.
func (g Gate) Summary() Summary {
	remarks := slices.Concat(g.Notes, g.narrowerRuns(), g.Problems)
	for _, entry := range g.Entries {
		remarks = append(remarks, entry.remarks()...)
	}
	return Summary{Conclusion: g.conclusion() + g.extent(), Remarks: remarks, Rows: g.Table().Text(), Legend: TableLegend}
}

// Set returns the runs that count, for a report that has the gate's verdict.
func (g Gate) Set() Set {
	set := Set{Problems: slices.Clone(g.Problems), Notes: g.Notes}
	for _, entry := range g.counted() {
		if entry.Run != nil {
			set.Runs = append(set.Runs, entry.Run)
		}
		for _, gap := range entry.gaps() {
			set.Problems = append(set.Problems, entry.Name+": "+gap)
		}
	}
	return set
}

func (g Gate) counted() []Entry {
	return slices.DeleteFunc(slices.Clone(g.Entries), func(entry Entry) bool { return entry.Advisory })
}

// count returns how many of the entries that count have an outcome.
func (g Gate) count(outcome check.Verdict) int {
	count := 0
	for _, entry := range g.counted() {
		if entry.outcome() == outcome {
			count++
		}
	}
	return count
}

func (g Gate) conclusion() string {
	outcome := g.Outcome()
	word := strings.ToUpper(string(outcome))
	runs := len(g.counted())
	known := g.count(check.KnownDeviation)
	if outcome == check.KnownDeviation {
		return fmt.Sprintf("%s: %s in %d of %d runs", word, knownBugReproduced, known, runs)
	}
	line := fmt.Sprintf("%s: %d of %d runs passed", word, g.count(check.Pass), runs)
	if known > 0 {
		line += fmt.Sprintf(", and %s in %d", knownBugReproduced, known)
	}
	if idle := g.count(check.Skipped); idle > 0 {
		line += fmt.Sprintf(", and %d had nothing to play", idle)
	}
	if len(g.Problems) > 0 {
		line += ", and results are missing"
	}
	return line
}

// extent ends the conclusion of a gate that lets through less than the whole catalogue.
func (g Gate) extent() string {
	if g.Verdict().Blocks() {
		return ""
	}
	runs := g.Set().Runs
	text := ""
	if covered, all := len(IDs(runs...)), runs[0].catalogueSize(); covered < all {
		text = fmt.Sprintf("; this covers %d of the %d scenarios", covered, all)
	}
	if shard := runs[0].Shard(); !shard.IsZero() {
		text += "; only shard " + shard.String()
	}
	return text
}

// narrowerRuns names, a line each, the runs that passed with fewer scenarios than the conclusion speaks of.
func (g Gate) narrowerRuns() []string {
	covered := len(IDs(g.Set().Runs...))
	var lines []string
	for _, entry := range g.counted() {
		if entry.outcome().Blocks() {
			continue
		}
		if own, all := len(entry.Run.Scenarios), entry.Run.catalogueSize(); own < min(covered, all) {
			lines = append(lines, fmt.Sprintf("%s: covers %d of the %d scenarios", entry.Name, own, all))
		}
	}
	return lines
}

func (e Entry) outcome() check.Verdict {
	switch {
	case e.Run == nil:
		return check.Inconclusive
	case len(e.gaps()) > 0:
		return check.Worse(e.Run.Gate(), check.Inconclusive)
	default:
		return e.Run.Outcome()
	}
}

// played reports whether the run got as far as its scenarios.
func (e Entry) played() bool {
	return e.Run != nil && e.Run.StartError == "" && e.Run.Boot.Error == ""
}

// gaps says, a line each, what is wrong with the entry that its report does not show.
func (e Entry) gaps() []string {
	lines := slices.Clone(e.Objections)
	if e.Run == nil && len(lines) == 0 {
		return []string{"there is no report of it"}
	}
	if !e.played() {
		return lines
	}
	if lacking := e.Run.Lacks(e.Scenarios); len(lacking) > 0 {
		lines = append(lines, "its report lacks "+strings.Join(lacking, ", "))
	}
	return lines
}

// remarks says, a line each and under the entry's name, why it does not pass.
func (e Entry) remarks() []string {
	lines := e.gaps()
	if e.Run != nil {
		if e.Run.Images == ExistingCluster { // no profile says what a run on such a cluster covers
			lines = append(lines, e.Run.Covered().String())
		}
		lines = append(lines, e.Run.Problems()...)
	}
	name := e.Name
	if e.Advisory {
		name += " (not yet run, so it does not gate)"
	}
	for i, line := range lines {
		lines[i] = name + ": " + line
	}
	return lines
}
