package cache_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/internal/base/cache"
)

func TestAnEntryIsBuiltWholeAndOnce(t *testing.T) {
	g, store := NewWithT(t), newStore(t)
	entry, interrupted, builds := store.Entry("tool", "v1"), errors.New("interrupted"), 0
	writing := func(file string, outcome error) func(string) error {
		return func(dir string) error {
			builds++
			g.Expect(store.Abandoned("tool", entry.Key)).To(BeFalse())
			return errors.Join(os.WriteFile(filepath.Join(dir, file), nil, 0o600), outcome)
		}
	}

	g.Expect(entry.Fill(t.Context(), writing("half", interrupted))).To(MatchError(interrupted))
	g.Expect(entry.Exists()).To(BeFalse())
	g.Expect(store.Abandoned("tool", entry.Key)).To(BeTrue())
	g.Expect(entry.Fill(t.Context(), writing("whole", nil))).To(Succeed())
	g.Expect(entry.Fill(t.Context(), writing("again", nil))).To(Succeed())
	g.Expect(builds).To(Equal(2))
	g.Expect(filepath.Glob(entry.File("*"))).To(ConsistOf(entry.File("whole")))
	g.Expect(store.Entry("tool", "v", "1").Exists()).To(BeFalse(), "other inputs are another entry")
}

func TestADamagedEntryIsBuiltAgain(t *testing.T) {
	for name, damage := range map[string]func(file string) error{
		"changed":        func(file string) error { return os.WriteFile(file, []byte("progrum"), 0o700) },
		"cut short":      func(file string) error { return os.Truncate(file, 3) },
		"removed":        os.Remove,
		"renamed":        func(file string) error { return os.Rename(file, file+"~") },
		"not executable": func(file string) error { return os.Chmod(file, 0o600) },
		"without a sum":  func(file string) error { return os.Remove(filepath.Dir(file) + ".sum") },
	} {
		g, entry := NewWithT(t), newStore(t).Entry("tool")
		build := func(dir string) error { return os.WriteFile(filepath.Join(dir, "tool"), []byte("program"), 0o700) }
		g.Expect(entry.Fill(t.Context(), build)).To(Succeed())
		g.Expect(damage(entry.File("tool"))).To(Succeed())
		g.Expect(entry.Intact()).To(BeFalse(), name)
		g.Expect(entry.Fill(t.Context(), build)).To(Succeed())
		g.Expect(os.ReadFile(entry.File("tool"))).To(BeEquivalentTo("program"), name)
	}
}

func TestCleanSparesOnlyTheBuildsThatAreAlive(t *testing.T) {
	g, store := NewWithT(t), newStore(t)
	entry := store.Entry("tool")
	var unfinished string
	g.Expect(entry.Fill(t.Context(), func(dir string) error {
		unfinished = dir
		g.Expect(store.Clean()).To(Succeed())
		g.Expect(dir).To(BeADirectory())
		return nil
	})).To(Succeed())

	g.Expect(os.Mkdir(unfinished, 0o700)).To(Succeed()) // as a kill leaves it
	g.Expect(store.Clean()).To(Succeed())
	g.Expect(unfinished).NotTo(BeAnExistingFile())
	g.Expect(entry.Intact()).To(BeTrue())
}

func newStore(t *testing.T) cache.Cache {
	t.Helper()
	t.Setenv(cache.DirVariable, t.TempDir())
	store, err := cache.Open()
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return store
}
