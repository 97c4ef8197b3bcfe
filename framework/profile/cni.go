package profile

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/netdrill/netdrill/internal/base/yamlfile"
)

// CNI chooses the pod network: a built-in one, or the user's own. Its paths are absolute once it is loaded.
type CNI struct {
	// Name, if it is a built-in CNI's, brings that one's image, and its manifest unless Manifests or Chart is set.
	Name      string   `json:"name"                yaml:"name"`
	Manifests []string `json:"manifests,omitempty" yaml:"manifests"`
	// Chart is a Helm chart's folder or archive, and Values its settings.
	Chart  string         `json:"chart,omitempty" yaml:"chart"`
	Values map[string]any `json:"-"               yaml:"values"`
	// ValuesFiles are Helm's files of values. Once the profile is loaded, Values holds what they say too.
	ValuesFiles []string `json:"valuesFiles,omitempty" yaml:"valuesFiles"`
	// Namespace is the chart's, and that of any object that needs one and names none. It is kube-system if it is left out.
	Namespace string `json:"namespace,omitempty" yaml:"namespace"`
	// Images are loaded into every node. Each is an image's name, or an archive that `docker save` wrote.
	Images []string `json:"images,omitempty" yaml:"images"`
	// OwnIPAM says that pods' addresses do not come from the host-local plugin.
	OwnIPAM bool `json:"ownIPAM,omitempty" yaml:"ownIPAM"`
	// EnforcesPolicies says that it enforces NetworkPolicies.
	EnforcesPolicies bool `json:"enforcesPolicies,omitempty" yaml:"enforcesPolicies"`
	// FollowsTopology says that, where it routes Services itself, it acts on trafficDistribution.
	FollowsTopology bool `json:"followsTopology,omitempty" yaml:"followsTopology"`
}

// The built-in CNIs.
const (
	Calico  = "calico"
	Cilium  = "cilium"
	Flannel = "flannel"
	Kindnet = "kindnet"
	PTP     = "ptp"
)

// cniTraits are what a profile may ask of a CNI.
type cniTraits struct{ ipv6, servesServices, takesValues, ownIPAM, enforcesPolicies bool }

var builtInCNIs = map[string]cniTraits{
	Calico:  {ownIPAM: true, enforcesPolicies: true},
	Cilium:  {servesServices: true, takesValues: true, ownIPAM: true, enforcesPolicies: true},
	Flannel: {},
	Kindnet: {ipv6: true},
	PTP:     {ipv6: true},
}

// BuiltIn reports whether netdrill provides the CNI's image.
func (c CNI) BuiltIn() bool {
	_, known := builtInCNIs[c.Name]
	return known
}

// traits takes a profile's word for what its own objects can do.
func (c CNI) traits() cniTraits {
	if c.OwnObjects() {
		return cniTraits{ipv6: true, servesServices: true, takesValues: c.Chart != ""}
	}
	return builtInCNIs[c.Name]
}

// shippedCilium reports whether it is Cilium, installed by its own chart with netdrill's values.
func (c CNI) shippedCilium() bool { return c.Name == Cilium && !c.OwnObjects() }

// enables reports whether its values have a section that says "enabled: true".
func (c CNI) enables(section string) bool {
	settings, _ := c.Values[section].(map[string]any)
	return settings["enabled"] == true
}

// OwnObjects reports whether the profile brings the objects that install the CNI.
func (c CNI) OwnObjects() bool { return len(c.Manifests) > 0 || c.Chart != "" }

// InstalledByKind reports whether it is the one that kind brings.
func (c CNI) InstalledByKind() bool { return c.Name == Kindnet && !c.OwnObjects() }

// TargetNamespace returns Namespace, or its default.
func (c CNI) TargetNamespace() string { return cmp.Or(c.Namespace, metav1.NamespaceSystem) }

// IsArchive reports whether an entry of Images is a file.
func IsArchive(image string) bool { return strings.HasSuffix(strings.ToLower(image), ".tar") }

// from makes the paths absolute. Relative ones start from dir.
func (c CNI) from(dir string) CNI {
	for i, manifest := range c.Manifests {
		c.Manifests[i] = resolve(dir, manifest)
	}
	for i, file := range c.ValuesFiles {
		c.ValuesFiles[i] = resolve(dir, file)
	}
	for i, image := range c.Images {
		c.Images[i] = resolveImage(dir, image)
	}
	c.Chart = resolve(dir, c.Chart)
	return c
}

func resolveImage(dir, image string) string {
	if IsArchive(image) {
		return resolve(dir, image)
	}
	return image
}

func resolve(dir, path string) string {
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// over returns the CNI of a profile that extends another. Naming another CNI, or bringing objects, starts afresh.
func (c CNI) over(base CNI) CNI {
	c.Name = strings.ToLower(c.Name)
	if c.OwnObjects() || c.Name != "" && c.Name != base.Name {
		c.Name = cmp.Or(c.Name, "custom")
		return c
	}
	base.Values = mergeValues(base.Values, c.Values)
	base.ValuesFiles = slices.Concat(base.ValuesFiles, c.ValuesFiles)
	base.Namespace = cmp.Or(c.Namespace, base.Namespace)
	base.OwnIPAM = base.OwnIPAM || c.OwnIPAM
	base.EnforcesPolicies = base.EnforcesPolicies || c.EnforcesPolicies
	base.FollowsTopology = base.FollowsTopology || c.FollowsTopology
	if c.Images != nil {
		base.Images = c.Images
	}
	return base
}

func (c CNI) validate() error {
	switch {
	case !c.OwnObjects() && !c.BuiltIn():
		return oneOf("cni.name", c.Name, slices.Sorted(maps.Keys(builtInCNIs)))
	case !validName.MatchString(c.Name):
		return at("cni.name").errorf("cni.name %q must be %s", c.Name, validNameInWords)
	case !c.traits().takesValues && len(c.ValuesFiles) > 0:
		return at("cni.valuesFiles").errorf("cni.valuesFiles are for a Helm chart, and there is no cni.chart")
	case !c.traits().takesValues && !c.OwnObjects() && c.Namespace != "":
		return at("cni.namespace").errorf("cni.namespace is for a chart or manifests, and the built-in %s has its own", c.Name)
	case len(validation.IsDNS1123Label(c.TargetNamespace())) > 0 || strings.HasPrefix(c.Namespace, "netdrill"):
		return at("cni.namespace").errorf("cni.namespace %q must be up to 63 small letters, digits and dashes, and not start with netdrill", c.Namespace)
	case !c.traits().takesValues && len(c.Values) > 0:
		return at("cni.values").errorf("cni.values are for a Helm chart, and there is no cni.chart")
	}
	problems := []error{exists("cni.chart", c.Chart)}
	for i, manifest := range c.Manifests {
		problems = append(problems, exists(yamlfile.Item("cni.manifests", i), manifest))
	}
	for i, image := range c.Images {
		problems = append(problems, validateImage(yamlfile.Item("cni.images", i), image))
	}
	return cmp.Or(problems...)
}

func validateImage(key, image string) error {
	if IsArchive(image) {
		return exists(key, image)
	}
	if strings.Contains(image, "@") {
		return at(key).errorf("name the image %q by a tag alone: its digest would not survive being copied into the nodes", image)
	}
	return validateImageName(key, image)
}

func validateImageName(key, image string) error {
	if _, err := name.ParseReference(image); err != nil || strings.HasPrefix(image, "-") {
		return at(key).errorf("%q is not an image's name", image)
	}
	return nil
}

func exists(key, path string) error {
	if _, err := os.Stat(path); err != nil && path != "" {
		if strings.Contains(path, ":/") {
			return at(key).errorf("%s must be on this machine, so download it first", yamlfile.Label(key))
		}
		return at(key).errorf("%s: %w", yamlfile.Label(key), err)
	}
	return nil
}
