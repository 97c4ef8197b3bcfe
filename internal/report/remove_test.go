package report_test

import (
	"io/fs"
	"os"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/internal/base/atomicfile"
	"github.com/netdrill/netdrill/internal/report"
)

// pathsIn returns what is below a folder, but for the folders that have something in them.
func pathsIn(g Gomega, f report.Folder) (paths []string) {
	g.Expect(fs.WalkDir(os.DirFS(string(f)), ".", func(path string, entry fs.DirEntry, err error) error {
		if below, _ := os.ReadDir(f.File(path)); !entry.IsDir() || len(below) == 0 {
			paths = append(paths, path)
		}
		return err
	})).To(Succeed())
	return paths
}

func TestClearingAFolderSparesWhatIsNotOurs(t *testing.T) {
	g := NewWithT(t)
	f := report.Folder(t.TempDir())
	elsewhere := report.Folder(t.TempDir())
	for _, folder := range []report.Folder{f, f.Repeat(1), f.Repeat(2), f.Repeat(2026), elsewhere} {
		saveRun(g, string(folder), check.Pass, 0)
	}
	g.Expect((&history.History{Scenario: "dns/earlier"}).Save(f.History("dns/earlier"))).To(Succeed())
	ours := []string{
		"logs/dns-earlier.log", "evidence/dns-earlier/worker/rules", "evidence/cluster-boot/log", "history/udp-one.json.gz", "1/logs/udp-one.log",
	}
	theirs := []string{"logs/app.log", "history/mine.json.gz", "evidence/photos/one.png", "2/notes.txt", "3/report.json", "3/logs/udp-one.log"}
	for _, name := range append(ours, theirs...) {
		g.Expect(atomicfile.Write(f.File(name), []byte("{}"))).To(Succeed())
	}
	g.Expect(os.Symlink(string(elsewhere), f.File("4"))).To(Succeed())
	g.Expect(os.Symlink(string(elsewhere), f.File("2/logs"))).To(Succeed())

	g.Expect(f.Clear()).To(Succeed())
	g.Expect(pathsIn(g, f)).To(ConsistOf(append(theirs, "report.json", "junit.xml", "2026/report.json", "2026/junit.xml", "2/logs", "4")))
	g.Expect(pathsIn(g, elsewhere)).To(ConsistOf("report.json", "junit.xml"))
}

func TestWithdrawingSparesWhatIsNotOurs(t *testing.T) {
	g := NewWithT(t)
	f := report.Folder(t.TempDir())
	saveRun(g, string(f), check.Pass, 0)
	g.Expect(atomicfile.Write(f.File(report.PageFile), []byte("<title>Coverage</title>"))).To(Succeed())
	g.Expect(f.Withdraw()).To(Succeed())
	g.Expect(pathsIn(g, f)).To(ConsistOf(report.PageFile))
}

func TestAReportThatCannotBeTrustedIsRefused(t *testing.T) {
	g := NewWithT(t)
	f := report.Folder(t.TempDir())
	for complaint, rest := range map[string]string{
		"has more than 100000 items":                    `"scenarios": [` + strings.Repeat("{},", 2e6) + `{}]}`,
		"verdict fail, which none of its scenarios has": `"verdict": "fail", "scenarios": [{"id": "udp/one", "verdict": "pass"}]}`,
	} {
		g.Expect(atomicfile.Write(f.File(report.File), []byte(`{"schemaVersion": 1, `+rest))).To(Succeed())
		g.Expect(report.Load(f)).Error().To(MatchError(ContainSubstring(complaint)))
	}
}
