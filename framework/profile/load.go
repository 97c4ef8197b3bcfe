package profile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/netdrill/netdrill/clusters"
	"github.com/netdrill/netdrill/internal/spelling"
)

const maxFileSize = 1 << 20

// BuiltIn returns the names of the profiles that ship with netdrill.
func BuiltIn() []string { return embedded("profiles") }

func embedded(folder string) []string {
	files, _ := fs.Glob(clusters.Files, folder+"/*.yaml") // the pattern is well formed
	for i, file := range files {
		files[i] = strings.TrimSuffix(path.Base(file), ".yaml")
	}
	return files
}

// Load returns the built-in profile of that name, or else the profile in that file.
func Load(nameOrFile string) (Profile, error) {
	profile, err := load(nameOrFile, "", nil)
	if err != nil {
		return Profile{}, err
	}
	profile.ProxyMode = strings.ToLower(profile.ProxyMode)
	profile.CNI.Name = strings.ToLower(profile.CNI.Name)
	if err := profile.validate(); err != nil {
		return Profile{}, fmt.Errorf("%s: %w", nameOrFile, err)
	}
	return profile, nil
}

// load reads a profile over the one that it extends. A relative file name starts from dir.
func load(reference, dir string, extendedBy []string) (Profile, error) {
	origin, text, err := read(reference, dir)
	if err != nil {
		return Profile{}, err
	}
	chain := append(slices.Clone(extendedBy), origin)
	if slices.Contains(extendedBy, origin) {
		return Profile{}, fmt.Errorf("profiles extend each other in a circle: %s", strings.Join(chain, " → "))
	}

	var own Profile
	if err := decode(origin, text, &own); err != nil {
		return Profile{}, err
	}
	if own.Name == "" {
		return Profile{}, fmt.Errorf("%s: a profile needs a name", origin)
	}
	if own.Extends == "" {
		return own, nil
	}
	base, err := load(own.Extends, filepath.Dir(origin), chain)
	if err != nil {
		return Profile{}, fmt.Errorf("%s: extends: %w", origin, err)
	}
	merged := base
	if err := decode(origin, text, &merged); err != nil {
		return Profile{}, err
	}
	merged.KubeadmPatches = slices.Concat(base.KubeadmPatches, own.KubeadmPatches)
	merged.NodeSetup = slices.Concat(base.NodeSetup, own.NodeSetup)
	merged.KnownDeviations = mergeDeviations(base.KnownDeviations, own.KnownDeviations)
	return merged, nil
}

func read(reference, dir string) (origin string, text []byte, err error) {
	if slices.Contains(BuiltIn(), reference) {
		text, err = clusters.Files.ReadFile("profiles/" + reference + ".yaml")
		return reference, text, err
	}
	origin = filepath.Clean(reference)
	if !filepath.IsAbs(origin) {
		origin = filepath.Join(dir, origin)
	}
	file, err := os.Open(origin)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil, fmt.Errorf("unknown profile %q: it is neither built in nor a file; %s", reference, spelling.Hint(reference, BuiltIn()))
	}
	if err != nil {
		return "", nil, err
	}
	defer file.Close()
	text, err = io.ReadAll(io.LimitReader(file, maxFileSize+1))
	if len(text) > maxFileSize {
		return "", nil, fmt.Errorf("%s: a profile may not be larger than 1 MiB", origin)
	}
	return origin, text, err
}
