package profile

import (
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/kind/pkg/apis/config/v1alpha4"
	kubeyaml "sigs.k8s.io/yaml"

	"github.com/netdrill/netdrill/internal/base/yamlfile"
)

const kubeadmGroup = "kubeadm.k8s.io"

// takePatches moves into the profile what some patches say of the settings that netdrill manages, and returns the rest.
// kubeadm reads the cluster's settings only on the first control plane, so only patches that reach it are clusterWide.
func (k *kindConfig) takePatches(prefix string, patches KubeadmPatches, clusterWide bool) (KubeadmPatches, error) {
	rest := KubeadmPatches{JSON: patches.JSON}
	for i, text := range patches.Merge {
		path := yamlfile.Item(prefix+"kubeadmConfigPatches", i)
		reader := yamlfile.Reader{What: "a patch", MaxMiB: 1}
		documents, err := reader.Read("in this patch", strings.NewReader(text))
		if err != nil {
			return rest, k.errorf(path, "%w", err)
		}
		for _, document := range documents {
			var patch map[string]any
			if err := yamlfile.Unmarshal(document, &patch); err != nil {
				return rest, k.errorf(path, "a patch must be keys and values")
			}
			remainder, err := k.takeMergePatch(path, patch, clusterWide)
			if err != nil {
				return rest, err
			}
			rest.Merge = append(rest.Merge, remainder)
		}
	}
	for i, patch := range patches.JSON {
		if err := k.checkJSONPatch(yamlfile.Item(prefix+"kubeadmConfigPatchesJSON6902", i), patch); err != nil {
			return rest, err
		}
	}
	return rest, nil
}

func (k *kindConfig) takeMergePatch(path string, patch map[string]any, clusterWide bool) (string, error) {
	kind, _ := patch["kind"].(string)
	apiVersion, _ := patch["apiVersion"].(string)
	k.noteVersion(path, apiVersion)
	switch {
	case !slices.Contains(kubeadmKinds, kind):
		k.override(path, "kind passes over this patch, as kubeadm has no %q", kind)
	case !clusterWide && kind != joinConfiguration:
		k.override(path, "this %s has no effect, as kubeadm reads one only on the first control plane", kind)
	default:
		for _, setting := range managedSettings() {
			if setting.kind != kind {
				continue
			}
			if err := setting.takeFrom(k, path, patch); err != nil {
				return "", err
			}
		}
	}
	remainder, err := kubeyaml.Marshal(patch)
	return string(remainder), err
}

func (k *kindConfig) noteVersion(path, apiVersion string) {
	if strings.HasPrefix(apiVersion, kubeadmGroup+"/") {
		k.into.Kind.versioned = append(k.into.Kind.versioned, versionedPatch{k.at(path), apiVersion})
	}
}

// checkJSONPatch refuses a patch that may change a managed setting. kind applies it after netdrill's own, and what it
// does depends on the document that it meets, so the deadlines could not follow it.
func (k *kindConfig) checkJSONPatch(path string, patch v1alpha4.PatchJSON6902) error {
	k.noteVersion(path, patch.Group+"/"+patch.Version)
	var operations []struct {
		Path  string `json:"path"`
		Value any    `json:"value"`
	}
	if err := kubeyaml.Unmarshal([]byte(patch.Patch), &operations); err != nil {
		return k.errorf(path, "a JSON patch must be a list of operations")
	}
	for _, operation := range operations {
		for _, setting := range managedSettings() {
			if setting.kind == patch.Kind && setting.touchedBy(operation.Path, operation.Value) {
				return k.errorf(path, "this JSON patch may change %s, which netdrill must know of: write it under kubeadmConfigPatches", setting.path)
			}
		}
	}
	return nil
}

// touchedBy reports whether an operation of a JSON patch may change the setting.
func (s managedSetting) touchedBy(pointer string, value any) bool {
	own := "/" + strings.ReplaceAll(s.path, ".", "/")
	section, name := own[:strings.LastIndex(own, "/")], own[strings.LastIndex(own, "/")+1:]
	// In a list of flags, only the value says which flag is added, and nothing says which is changed by its number.
	item, inFlags := strings.CutPrefix(pointer, section+"/")
	inFlags = inFlags && strings.HasSuffix(section, "xtraArgs")
	if flag, isFlag := value.(map[string]any); inFlags && isFlag {
		return flag["name"] == name
	}
	byNumber := inFlags && strings.IndexAny(item, "0123456789") == 0
	return byNumber || strings.HasPrefix(own+"/", pointer+"/") || strings.HasPrefix(pointer, own+"/")
}

// takeFrom hands a patch's value for the setting, if it has one, to the profile.
func (s managedSetting) takeFrom(k *kindConfig, path string, patch map[string]any) error {
	steps := strings.Split(s.path, ".")
	value, found := lookUp(patch, steps)
	if !found {
		return nil
	}
	text := fmt.Sprint(value)
	if s.harmless != nil && s.harmless(text) {
		return nil
	}
	remove(patch, steps)
	switch {
	case value == nil:
		return nil
	case s.take == nil:
		k.override(path, "%s is left out: %s", s.path, s.why)
		return nil
	default:
		return s.take(k, path, text)
	}
}

// lookUp finds a value in a patch. Flags may be a map, or v1beta4's list of names and values.
func lookUp(section any, steps []string) (any, bool) {
	if len(steps) == 0 {
		return section, true
	}
	switch section := section.(type) {
	case map[string]any:
		if next, found := section[steps[0]]; found {
			return lookUp(next, steps[1:])
		}
	case []any:
		for _, item := range slices.Backward(section) {
			if flag, _ := item.(map[string]any); flag["name"] == steps[0] {
				return flag["value"], true
			}
		}
	}
	return nil, false
}

// remove returns a section without what lookUp finds in it.
func remove(section any, steps []string) any {
	switch section := section.(type) {
	case map[string]any:
		if len(steps) == 1 {
			delete(section, steps[0])
		} else {
			section[steps[0]] = remove(section[steps[0]], steps[1:])
		}
	case []any:
		return slices.DeleteFunc(section, func(item any) bool {
			flag, _ := item.(map[string]any)
			return flag["name"] == steps[0]
		})
	}
	return section
}
