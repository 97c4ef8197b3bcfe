package report_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/internal/report"
)

func TestAVersionCoversItselfAndAMinorOneItsPatches(t *testing.T) {
	for _, test := range []struct {
		wanted, other string
		covers        bool
	}{
		{"", "v1.37.2", true},
		{"1.37", "v1.37.2", true},
		{"v1.37", "1.37", true},
		{"1.37", "v1.37.2-eks-1a2b", true},
		{"1.37.2", "v1.37.2", true},
		{"1.37", "v1.370.0", false},
		{"1.37", "v2.37.0", false},
		{"1.37.2", "v1.37.20", false},
		{"1.37.2", "1.37", false},
		{"1.38.0", "v1.38.0-alpha.1", false},
		{"1.37", "", false},
		{"new", "v1.37.2", false},
	} {
		NewWithT(t).Expect(report.Covers(test.wanted, test.other)).To(Equal(test.covers), "%q and %q", test.wanted, test.other)
	}
}
