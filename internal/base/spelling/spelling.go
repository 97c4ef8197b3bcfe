// Package spelling suggests what a user meant by a name that is not valid.
package spelling

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the valid word that is nearest to got, and whether that is near enough to have been meant.
func Nearest(got string, valid []string) (nearest string, near bool) {
	distance := func(word string) int {
		return levenshtein.ComputeDistance(strings.ToLower(got), strings.ToLower(word))
	}
	nearest = slices.MinFunc(valid, func(a, b string) int { return cmp.Compare(distance(a), distance(b)) })
	return nearest, distance(nearest) <= max(2, len(nearest)/3)
}

// Hint names the valid word nearest to got, or all of them if none is near.
func Hint(got string, valid []string) string {
	if nearest, near := Nearest(got, valid); near {
		return fmt.Sprintf("did you mean %q?", nearest)
	}
	return "the choices are " + strings.Join(valid, ", ")
}
