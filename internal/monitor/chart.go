// Package monitor installs the monitor in a cluster, asks it how things stand, and removes it. What runs there is in
// its subpackages and in the agent.
package monitor

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	commonutil "helm.sh/helm/v4/pkg/chart/common/util"
	"helm.sh/helm/v4/pkg/chart/loader/archive"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/engine"
	releaseutil "helm.sh/helm/v4/pkg/release/v1/util"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/yaml"

	"github.com/netdrill/netdrill/charts"
	"github.com/netdrill/netdrill/framework/kube"
	"github.com/netdrill/netdrill/internal/base/manifest"
	"github.com/netdrill/netdrill/internal/base/yamlfile"
	"github.com/netdrill/netdrill/internal/monitor/controller"
)

// DefaultNamespace is where the monitor goes unless the user says.
const DefaultNamespace = controller.Name

// Release is the chart, rendered for a namespace.
type Release struct {
	// Namespace is only for creating one that is not there.
	Namespace *unstructured.Unstructured
	// Objects are in the order in which to create them.
	Objects  []*unstructured.Unstructured
	Settings controller.Settings
}

// CheckNamespace refuses what cannot be a namespace's name.
func CheckNamespace(name string) error {
	if len(validation.IsDNS1123Label(name)) > 0 {
		return fmt.Errorf("%q cannot be a namespace: use up to 63 lower-case letters, digits and hyphens", name)
	}
	return nil
}

// Render finds each mistake in some values that can be found without a cluster.
func Render(namespace string, own Values) (Release, error) {
	if err := CheckNamespace(namespace); err != nil {
		return Release{}, err
	}
	loaded, err := loadChart()
	if err != nil {
		return Release{}, err
	}
	options := common.ReleaseOptions{Name: controller.Name, Namespace: namespace, Revision: 1, IsInstall: true}
	values, err := commonutil.ToRenderValues(loaded, own, options, common.DefaultCapabilities)
	if err != nil {
		return Release{}, err
	}
	var release Release
	text, err := json.Marshal(values["Values"])
	if err == nil {
		err = json.Unmarshal(text, &release.Settings)
	}
	if err != nil {
		return Release{}, err
	}
	if err := release.Settings.Check(); err != nil {
		return Release{}, err
	}
	release.Namespace = newNamespace(namespace, release.Settings)
	release.Objects, err = renderObjects(loaded, values)
	return release, err
}

func loadChart() (*chart.Chart, error) {
	var files []*archive.BufferedFile
	err := fs.WalkDir(charts.Monitor(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(charts.Monitor(), name)
		files = append(files, &archive.BufferedFile{Name: name, Data: data})
		return err
	})
	if err != nil {
		return nil, err
	}
	return loader.LoadFiles(files)
}

func renderObjects(loaded *chart.Chart, values common.Values) (objects []*unstructured.Unstructured, err error) {
	files, err := engine.Render(loaded, values)
	if err != nil {
		return nil, err
	}
	_, templates, err := releaseutil.SortManifests(files, nil, releaseutil.InstallOrder)
	if err != nil {
		return nil, err
	}
	reader := yamlfile.Reader{What: "the monitor's manifests", MaxMiB: 8 * maxValuesMiB}
	for _, template := range templates {
		documents, err := reader.Read(template.Name, strings.NewReader(template.Content))
		if err != nil {
			return nil, err
		}
		found, err := manifest.Objects(documents)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", template.Name, err)
		}
		objects = append(objects, found...)
	}
	// Helm puts a kind that it does not know last, and the controller may not create its Lease.
	isLease := func(object *unstructured.Unstructured) bool { return object.GetKind() == "Lease" }
	lease := objects[slices.IndexFunc(objects, isLease)]
	return slices.Insert(slices.DeleteFunc(objects, isLease), 0, lease), nil
}

func newNamespace(name string, settings controller.Settings) *unstructured.Unstructured {
	level := "restricted"
	if settings.HostNetwork {
		level = "privileged"
	}
	namespace := &unstructured.Unstructured{}
	namespace.SetAPIVersion("v1")
	namespace.SetKind("Namespace")
	namespace.SetName(name)
	namespace.SetLabels(map[string]string{controller.OwnerLabel: name, kube.PodSecurityLabel: level})
	return namespace
}

// Manifests returns the release as YAML. It has only the default namespace: to apply another's labels could mark one of
// the user's own as the monitor's, for Uninstall to remove.
func (r Release) Manifests() ([]byte, error) {
	objects := r.Objects
	if r.Namespace.GetName() == DefaultNamespace {
		objects = slices.Insert(slices.Clone(objects), 0, r.Namespace)
	}
	var all []byte
	for _, object := range objects {
		text, err := yaml.Marshal(object)
		if err != nil {
			return nil, err
		}
		all = fmt.Appendf(all, "---\n%s", text)
	}
	return all, nil
}
