// Package environment reads what a cluster is made of, and how it is set. What it cannot read, it leaves out.
package environment

import (
	"slices"
	"strings"
)

// readings collect the values of each fact, as nodes may disagree.
type readings map[string][]string

func (r readings) add(name, value string) {
	if value != "" && !slices.Contains(r[name], value) {
		r[name] = append(r[name], value)
	}
}

func (r readings) facts() map[string]string {
	facts := map[string]string{}
	for name, values := range r {
		slices.Sort(values)
		facts[name] = strings.Join(values, " and ")
	}
	return facts
}
