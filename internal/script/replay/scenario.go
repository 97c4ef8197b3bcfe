package replay

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/run"
	"github.com/netdrill/netdrill/internal/script"
)

// Sources are what is to be replayed.
type Sources struct {
	// Each is a script or a manifest: a file, a folder, or script.StandardInput.
	Each []string
	// Together are the files and folders of one more manifest.
	Together []string
	Stdin    io.Reader
	// AllowRun lets scripts run commands of their own.
	AllowRun bool
}

// All returns the files of each script.
func (from Sources) All() [][]string {
	all := slices.Collect(slices.Chunk(from.Each, 1))
	if len(from.Together) > 0 {
		all = append(all, from.Together)
	}
	return all
}

// IsOneFile reports whether a source can be anything but a manifest.
func IsOneFile(files []string) bool {
	info, err := os.Stat(files[0])
	return len(files) == 1 && files[0] != script.StandardInput && (err != nil || !info.IsDir())
}

// Load reads one script, or one manifest.
func Load(files []string, stdin io.Reader, p profile.Profile) (script.Script, error) {
	if IsOneFile(files) {
		return script.Load(files[0], p)
	}
	return script.LoadManifest(files, stdin, p)
}

// Scenarios reads the sources, and makes a scenario of each.
func (from Sources) Scenarios(p profile.Profile) (scenarios []run.Scenario, err error) {
	if err := CheckDeviations(p); err != nil {
		return nil, err
	}
	all := from.All()
	for _, files := range all {
		s, err := Load(files, from.Stdin, p)
		if err != nil {
			return nil, err
		}
		if steps := script.StepsWith[script.Run](s); len(steps) > 0 && !from.AllowRun {
			return nil, fmt.Errorf("%s:%d: this step runs a command as root in a privileged container, which can reach this machine; if you trust it, give --allow-run",
				s.Origin, steps[0].Line)
		}
		file := files[0]
		id := "script/" + cmp.Or(Slug(strings.TrimSuffix(filepath.Base(file), filepath.Ext(file))), "unnamed")
		if i := slices.Index(run.IDs(scenarios), id); i >= 0 {
			return nil, fmt.Errorf("%s and %s would both be reported as %s; rename one", all[i][0], file, id)
		}
		scenario := Scenario(id, "replays "+filepath.Base(file), s)
		if len(files) > 1 || file == script.StandardInput { // no one file plays it again
			scenario.Summary = "replays one manifest from " + s.Origin
			scenario.Program.Script = ""
		}
		scenario.Program.Arguments = arguments(files, s)
		scenarios = append(scenarios, scenario)
	}
	return scenarios, nil
}

// arguments returns what replays a script, if its one file does not.
func arguments(files []string, s script.Script) (words []string) {
	if len(script.StepsWith[script.Run](s)) > 0 {
		return []string{"--allow-run", files[0]}
	}
	if len(files) > 1 || files[0] == script.StandardInput {
		for _, file := range files {
			words = append(words, "-f", file)
		}
	}
	return words
}

var unfit = regexp.MustCompile(`[^a-z0-9]+`)

// Slug makes text fit to be part of a scenario's id, and of a file's name.
func Slug(text string) string {
	const longest = 100
	slug := unfit.ReplaceAllString(strings.ToLower(text), "-")
	return strings.Trim(slug[:min(len(slug), longest)], "-")
}

// Scenario returns one that replays a script. What that cannot check is reported beside it, as skipped.
func Scenario(id, summary string, s script.Script) run.Scenario {
	play := func(ctx context.Context, handle run.Handle) (*history.History, error) {
		player, err := NewPlayer(ctx, handle.Cluster)
		if err != nil {
			return nil, err
		}
		defer player.Close()
		log := func(format string, args ...any) { handle.Log.Printf("  %s: %s", id, fmt.Sprintf(format, args...)) }
		h, unchecked := player.Replay(ctx, Request{ID: id, Script: s, EvidenceDir: handle.Folder.Evidence(id), Log: log})
		if len(unchecked) > 0 {
			lines := append([]string{"not checked:"}, unchecked.Lines()...)
			rest := run.Scenario{ID: id + "--not-checked", Summary: "is what the model cannot judge", Program: &run.Program{Script: s.Origin}}
			handle.Withhold(rest, check.Skipped, strings.Join(lines, "\n  "))
		}
		return h, nil
	}
	return run.Scenario{ID: id, Summary: summary, Disruptive: true, Program: &run.Program{Script: s.Origin, Play: play}}
}
