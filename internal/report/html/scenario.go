package html

import (
	"html/template"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/netdrill/netdrill/internal/report"
)

// timelineBudget keeps a page below 5 MB. Beyond it, a scenario's timeline is left to its own run's page.
const timelineBudget = 3_500_000

// scenario is one scenario of one run.
type scenario struct {
	report.Scenario

	Anchor string
	// Run names its run, if the page has several.
	Run  string
	Bars []bar
	// Drawing is its timeline and its table of paths.
	Drawing template.HTML
	// OwnPage is its run's page, if that is not this one.
	OwnPage string
	Files   []fileGroup
}

// fileGroup has links to some files of one kind, or from one node.
type fileGroup struct {
	Name  string
	Links []link
}

type link struct{ Name, URL string }

// FirstLine is the claim that was missed, or why nothing could be judged.
func (s *scenario) FirstLine() string { return report.FirstLine(s.Reason) }

func gravestFirst(a, b *scenario) int { return report.ByGravity(a.Verdict, b.Verdict) }

// draw renders timelines, in order, for as long as the budget lasts.
func draw(scenarios []*scenario) error {
	left := timelineBudget
	for _, s := range scenarios {
		if s.Timeline == nil || left <= 0 {
			continue
		}
		var drawing strings.Builder
		if err := templates().ExecuteTemplate(&drawing, "timeline", s.Timeline); err != nil {
			return err
		}
		left -= drawing.Len()
		if left >= 0 {
			s.Drawing = template.HTML(drawing.String()) // which html/template has escaped
		}
	}
	return nil
}

// link finds the scenario's files, as seen from the folder of the page.
func (s *scenario) link(from report.Folder) {
	if s.Folder == "" {
		return
	}
	if own := relative(from, s.Folder.File(report.PageFile)); own != "./"+report.PageFile && own != "" {
		s.OwnPage = own + "#" + anchor(s.ID)
	}
	s.add("record", "history", relative(from, s.Folder.History(s.ID)))
	s.add("record", "log", relative(from, s.Folder.Log(s.ID)))
	evidence := s.Folder.Evidence(s.ID)
	found, _ := fs.Glob(os.DirFS(evidence), "*/*") // the pattern is well formed
	for _, file := range found {
		s.add(path.Dir(file), path.Base(file), relative(from, filepath.Join(evidence, file)))
	}
}

func (s *scenario) add(group, name, address string) {
	if address == "" {
		return
	}
	if len(s.Files) == 0 || s.Files[len(s.Files)-1].Name != group {
		s.Files = append(s.Files, fileGroup{Name: group})
	}
	last := &s.Files[len(s.Files)-1]
	last.Links = append(last.Links, link{name, address})
}

// relative returns a file's URL from a folder, or "" if there is no such file.
func relative(from report.Folder, file string) string {
	if _, err := os.Stat(file); err != nil {
		return ""
	}
	base, _ := filepath.Abs(string(from)) // an error leaves it empty, which Rel refuses
	target, _ := filepath.Abs(file)
	between, err := filepath.Rel(base, target)
	if err != nil {
		return ""
	}
	return (&url.URL{Path: "./" + filepath.ToSlash(between)}).EscapedPath()
}
