package setup

import (
	"fmt"
	"reflect"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/base/cache"
)

// settingsOf returns all that a profile sets, under keys such as timings.syncPeriod. It goes by the profile's own
// YAML, so that a new key cannot be forgotten here.
func settingsOf(p profile.Profile) (map[string]string, error) {
	// A report has its own name and version, and it is no matter through which files the values came.
	p.Name = ""
	p.Kubernetes = ""
	p.Extends = ""
	p, err := withoutPaths(p)
	if err != nil {
		return nil, err
	}
	text, err := yaml.Marshal(p)
	if err != nil {
		return nil, err
	}
	var tree map[string]any
	if err := yaml.Unmarshal(text, &tree); err != nil {
		return nil, err
	}
	settings := map[string]string{}
	flatten(settings, "", tree)
	for name, node := range p.Kind.Nodes {
		for _, file := range node.Files {
			content, err := digest(file.Source)
			if err != nil {
				return nil, err
			}
			key := "kindConfig.extraMounts." + name
			settings[key] = "digest " + cache.Key(settings[key], file.Target, content)
		}
	}
	return settings, nil
}

// withoutPaths names files by their content, as their paths differ between machines.
func withoutPaths(p profile.Profile) (_ profile.Profile, err error) {
	if p.KubernetesBinaries != "" {
		p.KubernetesBinaries, err = digestPrograms(p.KubernetesBinaries)
		if err != nil {
			return profile.Profile{}, err
		}
	}
	p.CNI.Manifests = slices.Clone(p.CNI.Manifests)
	p.CNI.Images = slices.Clone(p.CNI.Images)
	p.CNI.ValuesFiles = nil // what they hold is in Values
	var paths []*string
	if p.KindConfig != "" {
		paths = append(paths, &p.KindConfig)
	}
	if profile.IsArchive(p.KubeProxy.Image) {
		paths = append(paths, &p.KubeProxy.Image)
	}
	if p.CNI.Chart != "" {
		paths = append(paths, &p.CNI.Chart)
	}
	for i := range p.CNI.Manifests {
		paths = append(paths, &p.CNI.Manifests[i])
	}
	for i, image := range p.CNI.Images {
		if profile.IsArchive(image) {
			paths = append(paths, &p.CNI.Images[i])
		}
	}
	for _, path := range paths {
		*path, err = digest(*path)
		if err != nil {
			return profile.Profile{}, err
		}
	}
	return p, nil
}

// flatten adds a tree's values to settings, and leaves out those that are not set.
func flatten(settings map[string]string, prefix string, tree map[string]any) {
	for name, value := range tree {
		key := prefix + name
		nested, isMap := value.(map[string]any)
		list, isList := value.([]any)
		switch {
		case key == "cni.values" && len(nested) > 0: // in which false and 0 are settings too, and some may be secret
			settings[key] = "digest " + cache.Key(fmt.Sprintf("%#v", nested))
		case isMap:
			flatten(settings, key+".", nested)
		case isList && len(list) > 0:
			settings[key] = fmt.Sprintf("a list of %d with digest %s", len(list), cache.Key(fmt.Sprintf("%#v", list)))
		case !isList && value != nil && value != "0s" && !reflect.ValueOf(value).IsZero():
			settings[key] = fmt.Sprint(value)
		}
	}
}
