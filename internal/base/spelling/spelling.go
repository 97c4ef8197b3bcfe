// Package spelling suggests what a user meant by a name that is not valid.
package spelling

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Hint names the valid word nearest to got, or all of them if none is near.
func Hint(got string, valid []string) string {
	distance := func(word string) int {
		return levenshtein.ComputeDistance(strings.ToLower(got), strings.ToLower(word))
	}
	nearest := slices.MinFunc(valid, func(a, b string) int { return cmp.Compare(distance(a), distance(b)) })
	if distance(nearest) <= max(2, len(nearest)/3) {
		return fmt.Sprintf("did you mean %q?", nearest)
	}
	return "the choices are " + strings.Join(valid, ", ")
}
