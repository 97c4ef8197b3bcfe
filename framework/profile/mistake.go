package profile

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/netdrill/netdrill/internal/base/spelling"
	"github.com/netdrill/netdrill/internal/base/yamlfile"
)

// keys name the values that a mistake is about, by their paths: "timings.syncPeriod", or "nodeSetup.0.run".
type keys []string

func at(paths ...string) keys { return paths }

// mistake is a value that is well formed, but wrong.
type mistake struct {
	error

	keys keys
}

func (k keys) errorf(format string, args ...any) error {
	return mistake{fmt.Errorf(format, args...), k}
}

func oneOf(key, value string, valid []string) error {
	if slices.Contains(valid, value) {
		return nil
	}
	return at(key).errorf("unknown %s %q; %s", yamlfile.Label(key), value, spelling.Hint(value, valid))
}

// place is where one value was written.
type place struct {
	key, file string
	line      int
}

// places are in the order in which they were read, so a value comes after any that it overrides.
type places []place

// of returns the file and line of whichever key was set last, or else of the nearest section around the first, or "".
func (p places) of(wanted keys) string {
	for _, place := range slices.Backward(p) {
		if slices.Contains(wanted, place.key) {
			return fmt.Sprintf("%s:%d", place.file, place.line)
		}
	}
	if dot := strings.LastIndex(wanted[0], "."); dot >= 0 {
		return p.of(at(wanted[0][:dot]))
	}
	return ""
}

// after renumbers the items of the lists that come after so many inherited ones.
func (p places) after(inherited map[string]int) places {
	moved := slices.Clone(p)
	for i, place := range moved {
		if path := strings.Split(place.key, "."); len(path) > 1 && inherited[path[0]] > 0 {
			index, _ := strconv.Atoi(path[1]) // a list's next step is a number
			path[1] = strconv.Itoa(index + inherited[path[0]])
			moved[i].key = strings.Join(path, ".")
		}
	}
	return moved
}
