package version

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
)

func TestOnlyACommitsBuildsAreAlikeWhateverTheirContent(t *testing.T) {
	g := NewWithT(t)
	identify := func(version, content string) string {
		program := filepath.Join(t.TempDir(), "netdrill")
		g.Expect(os.WriteFile(program, []byte(content), 0o600)).To(Succeed())
		identity, err := build(version, program)
		g.Expect(err).NotTo(HaveOccurred())
		return identity
	}
	g.Expect(identify("v1.2.0", "one")).To(Equal("v1.2.0"))
	for _, version := range []string{"devel", "v1.2.0+dirty"} {
		g.Expect(identify(version, "one")).To(Equal(identify(version, "one")))
		g.Expect(identify(version, "one")).NotTo(Equal(identify(version, "another")))
	}
}
