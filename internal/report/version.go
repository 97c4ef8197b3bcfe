package report

import (
	"fmt"

	"k8s.io/apimachinery/pkg/util/version"
)

// Covers reports whether a version of Kubernetes, which may be a minor one, includes another. The empty one includes
// all, and text that is no version includes only itself.
func Covers(wanted, other string) bool {
	if wanted == "" || wanted == other {
		return true
	}
	outer, err := version.Parse(wanted)
	if err != nil {
		return false
	}
	inner, err := version.Parse(other)
	if err != nil {
		return false
	}
	if isMinor := len(outer.Components()) == 2; isMinor {
		return outer.Major() == inner.Major() && outer.Minor() == inner.Minor()
	}
	return outer.String() == inner.String() // EqualTo would take 1.37 for 1.37.0
}

// minorVersion returns 1.37 for v1.37.2, and text that is no version as it is.
func minorVersion(full string) string {
	parsed, err := version.Parse(full)
	if err != nil {
		return full
	}
	return fmt.Sprintf("%d.%d", parsed.Major(), parsed.Minor())
}
