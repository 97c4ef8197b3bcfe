package profile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/netdrill/netdrill/clusters"
	"github.com/netdrill/netdrill/internal/base/spelling"
	"github.com/netdrill/netdrill/internal/base/yamlfile"
)

// BuiltIn returns the names of the profiles that ship with netdrill.
func BuiltIn() []string {
	files, _ := fs.Glob(clusters.Files, "profiles/*.yaml") // the pattern is well formed
	for i, file := range files {
		files[i] = strings.TrimSuffix(path.Base(file), ".yaml")
	}
	return files
}

// Load returns the built-in profile of that name, or else the profile in that file.
// If the ids of the scenarios are given, its known deviations may name no others.
func Load(nameOrFile string, scenarios ...string) (Profile, error) {
	loaded, err := load(nameOrFile, "", nil)
	if err != nil {
		return Profile{}, err
	}
	profile := loaded.Profile
	profile.ProxyMode = strings.ToLower(profile.ProxyMode)
	profile.IPFamily = strings.ToLower(cmp.Or(profile.IPFamily, IPv4))
	if err := profile.validate(scenarios); err != nil {
		where := nameOrFile
		if wrong, isMistake := errors.AsType[mistake](err); isMistake {
			where = cmp.Or(loaded.places.of(wrong.keys), where)
		}
		return Profile{}, fmt.Errorf("%s: %w", where, err)
	}
	profile.KnownDeviations = loaded.standing
	profile.Kind.overrides = append(profile.Kind.overrides, loaded.overruled(profile)...)
	return profile, nil
}

// draft is a profile that has not been validated, and where each of its values came from.
type draft struct {
	Profile

	places places
	// standing are the known deviations that no later file has replaced. Profile has all, so that places number them.
	standing []KnownDeviation
	// requests are the values that came from a kind config.
	requests []request
}

// load reads a profile over the one that it extends. A relative file name starts from dir.
func load(reference, dir string, extendedBy []string) (draft, error) {
	origin, roots, err := read(reference, dir)
	if err != nil {
		return draft{}, err
	}
	chain := append(slices.Clone(extendedBy), origin)
	if slices.Contains(extendedBy, origin) {
		return draft{}, fmt.Errorf("profiles extend each other in a circle: %s", strings.Join(chain, " → "))
	}
	file, err := parse(origin, roots)
	if err != nil {
		return draft{}, err
	}
	var own Profile
	if err := file.decode(&own); err != nil {
		return draft{}, err
	}
	if own.Name == "" {
		return draft{}, fmt.Errorf("%s: a profile needs a name", origin)
	}
	if own.KindConfig != "" { // which says nothing of a pod network, timings or known deviations
		own.Extends = cmp.Or(own.Extends, Default)
	}
	var base draft
	if own.Extends != "" {
		base, err = load(own.Extends, filepath.Dir(origin), chain)
		if err != nil {
			return draft{}, fmt.Errorf("%s: extends: %w", file.places.of(at("extends")), err)
		}
	}
	return base.extend(file, own)
}

// extend lays a file, which by itself says own, over the draft.
func (d draft) extend(file *document, own Profile) (draft, error) {
	dir, err := filepath.Abs(filepath.Dir(file.origin))
	if err != nil {
		return draft{}, err
	}
	kindConfig := resolve(dir, own.KindConfig)
	if err := exists("kindConfig", kindConfig); err != nil {
		return draft{}, fmt.Errorf("%s: %w", file.places.of(at("kindConfig")), err)
	}
	if kindConfig != "" { // before the file's own keys, which have the last word
		if err := d.takeKindConfig(kindConfig, own.ProxyMode); err != nil {
			return draft{}, err
		}
	}
	cni := own.CNI.from(dir)
	if err := cni.readValuesFiles(file.places); err != nil {
		return draft{}, err
	}
	base := d.Profile
	d.CNI = CNI{} // decoding would write into the base's map of values
	if err := file.decode(&d.Profile); err != nil {
		return draft{}, err
	}
	d.takeKubernetes(own, dir)
	d.KindConfig = cmp.Or(kindConfig, base.KindConfig)
	d.KubeProxy.Image = resolveImage(dir, d.KubeProxy.Image)
	d.CNI = cni.over(base.CNI)
	d.KubeadmPatches = slices.Concat(base.KubeadmPatches, own.KubeadmPatches)
	d.NodeSetup = slices.Concat(base.NodeSetup, own.NodeSetup)
	d.KnownDeviations = slices.Concat(base.KnownDeviations, own.KnownDeviations)
	d.places = slices.Concat(d.places, file.places.after(map[string]int{
		"kubeadmPatches": len(base.KubeadmPatches), "nodeSetup": len(base.NodeSetup), "knownDeviations": len(base.KnownDeviations),
	}))
	d.standing = mergeDeviations(d.standing, own.KnownDeviations)
	return d, nil
}

func read(reference, dir string) (origin string, roots []*yaml.Node, err error) {
	reader := yamlfile.Reader{What: "a profile", MaxMiB: 1}
	if slices.Contains(BuiltIn(), reference) {
		text, err := clusters.Files.ReadFile("profiles/" + reference + ".yaml")
		if err != nil {
			return "", nil, err
		}
		roots, err = reader.Read(reference, bytes.NewReader(text))
		return reference, roots, err
	}
	origin = filepath.Clean(reference)
	if !filepath.IsAbs(origin) {
		origin = filepath.Join(dir, origin)
	}
	roots, err = reader.ReadFile(origin)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil, fmt.Errorf("unknown profile %q: it is neither built in nor a file; %s", reference, spelling.Hint(reference, BuiltIn()))
	}
	return origin, roots, err
}
