package script

import (
	"cmp"
	"slices"
	"strings"
)

// Omission is something that is not checked, or that is not played as it was written.
type Omission struct {
	What, Why string
	Weight    Weight
}

// Weight is how likely an omission is to hide what a script is about.
type Weight int

// The weights, from the greatest to the least.
const (
	// Unjudged is for traffic that is not checked, or something that would have changed where it goes.
	Unjudged Weight = iota
	// Replaced is for something that has a stand-in.
	Replaced
	// Immaterial is for something that seldom bears on networking.
	Immaterial
)

// Omissions are in order of weight, and have none twice.
type Omissions []Omission

// Add adds one after the others of its weight.
func (o *Omissions) Add(weight Weight, what, why string) {
	omission := Omission{what, why, weight}
	if slices.Contains(*o, omission) {
		return
	}
	at, _ := slices.BinarySearchFunc(*o, weight+1, func(other Omission, w Weight) int { return cmp.Compare(other.Weight, w) })
	*o = slices.Insert(*o, at, omission)
}

// Lines returns one for each reason, with all that it is the reason for.
func (o Omissions) Lines() (lines []string) {
	whats := map[string][]string{}
	for _, omission := range o {
		whats[omission.Why] = append(whats[omission.Why], omission.What)
	}
	for _, omission := range o {
		if all := whats[omission.Why]; all != nil {
			lines = append(lines, strings.Join(all, ", ")+": "+omission.Why)
			delete(whats, omission.Why)
		}
	}
	return lines
}
