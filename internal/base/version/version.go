// Package version says which netdrill this is.
package version

import (
	"cmp"
	"runtime/debug"
	"sync"
)

const (
	module = "github.com/netdrill/netdrill"
	// unknown is the version of a build that has neither a release nor a commit.
	unknown = "devel"
)

// release is set by the linker for a build from a tag's or a commit's files, which have no repository to take a version from.
var release string

// Own returns the version of netdrill's module, whether that is the program or another program imports it.
var Own = sync.OnceValue(func() string {
	info, _ := debug.ReadBuildInfo() // nil without modules
	return cmp.Or(release, Of(info))
})

// Of returns the version of netdrill's module in any program.
func Of(info *debug.BuildInfo) string {
	if info != nil {
		for _, m := range append(info.Deps, &info.Main) {
			if m.Path == module && m.Version != "" && m.Version != "(devel)" {
				return m.Version
			}
		}
	}
	return unknown
}
