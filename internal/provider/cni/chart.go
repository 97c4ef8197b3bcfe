package cni

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"helm.sh/helm/v4/pkg/chart/common"
	commonutil "helm.sh/helm/v4/pkg/chart/common/util"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/engine"
	release "helm.sh/helm/v4/pkg/release/v1"
	releaseutil "helm.sh/helm/v4/pkg/release/v1/util"

	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/base/yamlfile"
)

// renderChart returns what installing a chart would create: its definitions, install hooks and templates, in that
// order. Nothing waits for a hook, as no pod can start before the pod network does.
func renderChart(c profile.CNI, settings Settings) ([]source, error) {
	loaded, err := loader.Load(c.Chart)
	if err != nil {
		return nil, err
	}
	files, err := renderTemplates(loaded, c, settings)
	if err != nil {
		return nil, err
	}
	maps.DeleteFunc(files, func(name, _ string) bool { return path.Base(name) == "NOTES.txt" })
	hooks, templates, err := releaseutil.SortManifests(files, nil, releaseutil.InstallOrder)
	if err != nil {
		return nil, err
	}

	var sources []source
	addHooks := func(event release.HookEvent) {
		for _, hook := range hooks {
			if slices.Contains(hook.Events, event) {
				sources = append(sources, source{name: hook.Path, text: hook.Manifest})
			}
		}
	}
	for _, definition := range loaded.CRDObjects() {
		sources = append(sources, source{name: definition.Filename, text: string(definition.File.Data)})
	}
	addHooks(release.HookPreInstall)
	for _, template := range templates {
		sources = append(sources, source{name: template.Name, text: template.Content})
	}
	addHooks(release.HookPostInstall)
	return sources, nil
}

func renderTemplates(loaded *chart.Chart, c profile.CNI, settings Settings) (map[string]string, error) {
	if wanted := loaded.Metadata.KubeVersion; wanted != "" && !chartutil.IsCompatibleRange(wanted, settings.Kubernetes) {
		return nil, fmt.Errorf("it is for Kubernetes %s, and this is %s", wanted, settings.Kubernetes)
	}
	for _, dependency := range loaded.Metadata.Dependencies {
		if !slices.ContainsFunc(loaded.Dependencies(), func(sub *chart.Chart) bool { return sub.Name() == dependency.Name }) {
			return nil, fmt.Errorf("it lacks its dependency %s: run `helm dependency build` first", dependency.Name)
		}
	}
	version, err := common.ParseKubeVersion(settings.Kubernetes)
	if err != nil {
		return nil, err
	}
	capabilities := common.DefaultCapabilities.Copy()
	capabilities.KubeVersion = *version

	own, err := chartValues(c, settings)
	if err != nil {
		return nil, fmt.Errorf("cni.values: %w", err)
	}
	if err := chartutil.ProcessDependencies(loaded, own); err != nil {
		return nil, err
	}
	options := common.ReleaseOptions{Name: strings.ToLower(loaded.Name()), Namespace: c.TargetNamespace(), Revision: 1, IsInstall: true}
	values, err := commonutil.ToRenderValues(loaded, own, options, capabilities)
	if err != nil {
		return nil, err
	}
	return engine.Render(loaded, values)
}

// chartValues lays the profile's values over those that we give a built-in CNI's chart.
func chartValues(c profile.CNI, settings Settings) (common.Values, error) {
	text, err := yaml.Marshal(c.Values)
	if err != nil {
		return nil, err
	}
	own, err := settings.readValues(c.Name, string(text))
	if err != nil || c.Chart != settings.Chart {
		return own, err
	}
	defaults, err := definition(c.Name + ".values.yaml")
	if err != nil {
		return nil, err
	}
	ours, err := settings.readValues(c.Name, defaults)
	return loader.MergeMaps(ours, own), err
}

// readValues fills in the placeholders before the chart sees them, as it may check or encode a value.
func (s Settings) readValues(origin, text string) (common.Values, error) {
	reader := yamlfile.Reader{What: "a chart's values", MaxMiB: maxMiB, Fill: s.fillIn}
	documents, err := reader.Read(origin, strings.NewReader(text))
	values := common.Values{}
	if err != nil || len(documents) == 0 {
		return values, err
	}
	err = yamlfile.Unmarshal(documents[0], &values)
	return values, err
}
