package image

import (
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/util/version"
)

func FuzzAVersionIsRefusedOrCanBeComparedAndNameAFolder(f *testing.F) {
	for _, seed := range []string{"1.37", " V1.33.4 ", "v1.38.0-alpha.1+abc", "1.29", "2.0.0", "1.38"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if _, exact, err := findRelease(text); err == nil && exact != "" {
			g := NewWithT(t)
			g.Expect(version.ParseGeneric(exact)).Error().NotTo(HaveOccurred())
			g.Expect(exact).To(MatchRegexp(`^v[\w.+-]+$`))
		}
	})
}
