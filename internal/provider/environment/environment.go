// Package environment reads what a cluster is made of, and how it is set. What it cannot read, it leaves out.
package environment

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/netdrill/netdrill/framework/cluster"
)

const readTimeout = 20 * time.Second

// Facts are what was read from a cluster.
type Facts struct {
	// Settings are those that Declared names.
	Settings map[string]string
	// Software holds the versions on the nodes that a run uses.
	Software map[string]string
	// Digests are those of the system's images, by name.
	Digests map[string]string
}

// Read reads a cluster.
func Read(ctx context.Context, c *cluster.Cluster) Facts {
	ctx, cancel := cluster.WithTimeout(ctx, readTimeout)
	defer cancel()
	return Facts{Settings: settings(ctx, c), Software: software(ctx, c), Digests: digests(ctx, c)}
}

// Assumed marks a value that only a profile says.
func Assumed(value string) string { return value + " (assumed)" }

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
