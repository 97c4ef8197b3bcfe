// Package compare is the upgrade gate: it finds the verdicts that changed between two sets of runs, and the
// convergence that got slower by more than their noise.
package compare

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/internal/report"
)

// Comparison is what was found.
type Comparison struct {
	// Verdict is Fail for a failure or a slowdown, and Inconclusive if the runs cannot rule those out.
	Verdict check.Verdict

	remarks []string
	rows    [][]string
	// slower counts the slowdowns, and changed the verdicts that differ.
	slower, changed int
	// Of the scenarios that either side has, compared were judged on both, and gave so many measurements.
	scenarios, compared, measurements int
}

// side is the repeats of one profile and version.
type side []*report.Run

func (s side) String() string {
	if len(s) == 1 {
		return s[0].Name()
	}
	return fmt.Sprintf("%s (%d runs)", s[0].Name(), len(s))
}

// Folders compares the runs below two folders.
func Folders(base, candidate string) (*Comparison, error) {
	bases, err := load(base)
	if err != nil {
		return nil, err
	}
	candidates, err := load(candidate)
	if err != nil {
		return nil, err
	}
	inBase := folders(bases)
	for _, folder := range folders(candidates) {
		if slices.Contains(inBase, folder) {
			return nil, fmt.Errorf("the run in %s is on both sides: name two folders that share none", folder)
		}
	}
	return Runs(bases, candidates)
}

// folders returns the real paths of runs that have just been loaded.
func folders(runs []*report.Run) (paths []string) {
	for _, run := range runs {
		if len(run.Scenarios) == 0 {
			continue
		}
		if path, err := run.Scenarios[0].Folder.RealPath(); err == nil {
			paths = append(paths, path)
		}
	}
	return paths
}

func load(dir string) ([]*report.Run, error) {
	runs, problems := report.FindSome(dir)
	if len(problems) > 0 {
		return nil, problems[0]
	}
	return runs, nil
}

// Runs compares one profile and version with any other. Several are paired by profile, and then by version.
func Runs(base, candidate []*report.Run) (*Comparison, error) {
	c := &Comparison{Verdict: check.Pass, rows: [][]string{{"Convergence", "Base", "Candidate", "Change", "Noise", ""}}}
	bases := report.Group(report.JoinShards(base))
	candidates := report.Group(report.JoinShards(candidate))
	pairs := map[int]int{} // from a base's index to its candidate's
	paired := map[int]bool{}
	for i, b := range bases {
		partners := partners(b, candidates)
		if len(bases) == 1 && len(candidates) == 1 {
			partners = []int{0}
		}
		switch len(partners) {
		case 0:
			c.remark(check.Inconclusive, "%s is only in the base", side(b))
			c.scenarios += len(report.Merge(b).Scenarios)
		case 1:
			pairs[i] = partners[0]
			paired[partners[0]] = true
		default:
			return nil, fmt.Errorf("the candidate has %d other versions of the base's %s: name the folder of one", len(partners), b[0].Name())
		}
	}
	for _, i := range slices.Sorted(maps.Keys(pairs)) {
		b := side(bases[i])
		partner := side(candidates[pairs[i]])
		c.remark(check.Pass, "%s → %s", b, partner)
		c.verdicts(b, partner)
		if len(pairs) > 1 {
			c.rows = append(c.rows, []string{b[0].Name() + " → " + partner[0].Name(), "", "", "", "", ""})
		}
		c.timings(b, partner, len(pairs))
	}
	for i, unpaired := range candidates {
		if !paired[i] {
			run := report.Merge(unpaired)
			c.remark(run.Gate(), "%s is only in the candidate: %s", side(unpaired), run.Counts())
			c.scenarios += len(run.Scenarios)
		}
	}
	return c, nil
}

func partners(base side, candidates [][]*report.Run) (found []int) {
	for i, candidate := range candidates {
		if candidate[0].Name() == base[0].Name() {
			return []int{i}
		}
		if candidate[0].Profile == base[0].Profile {
			found = append(found, i)
		}
	}
	return found
}

func (c *Comparison) remark(verdict check.Verdict, format string, args ...any) {
	c.Verdict = check.Worse(c.Verdict, verdict)
	c.remarks = append(c.remarks, fmt.Sprintf(format, args...))
}

// Summary returns the comparison for a reader.
func (c *Comparison) Summary() report.Summary {
	return report.Summary{
		Conclusion: fmt.Sprintf("%s: scenarios compared: %d of %d; times compared: %d; verdicts changed: %d; slower beyond the noise: %d",
			strings.ToUpper(string(c.Verdict)), c.compared, c.scenarios, c.measurements, c.changed, c.slower),
		Remarks: c.remarks,
		Rows:    c.rows,
		Legend:  "Times are means. Noise is the largest change that would not count.",
	}
}
