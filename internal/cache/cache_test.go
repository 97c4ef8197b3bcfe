package cache_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/internal/cache"
)

func TestAnEntryIsBuiltWholeAndOnce(t *testing.T) {
	g := NewWithT(t)
	t.Setenv(cache.DirVariable, t.TempDir())
	store, err := cache.Open()
	g.Expect(err).NotTo(HaveOccurred())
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
