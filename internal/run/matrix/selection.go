package matrix

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/netdrill/netdrill/clusters"
	"github.com/netdrill/netdrill/internal/provider/image"
	"github.com/netdrill/netdrill/internal/report"
	"github.com/netdrill/netdrill/internal/run"
)

// Selection is the part of the matrix that the user asked for. Its zero value is all of the built-in one.
type Selection struct {
	Profiles []string
	// Versions may include AllPinned. Without any, each profile has its own.
	Versions []string
	Focus    string
	Skip     string
	Headline bool
	// Shard is the part of each profile's scenarios that is to be played.
	Shard  report.Shard
	Images string
	// BackgroundServices, if it is set, replaces each profile's number.
	BackgroundServices *int
}

// AllPinned stands for every pinned version of Kubernetes.
const AllPinned = "pinned"

func (s Selection) versions() (versions []string) {
	for _, version := range s.Versions {
		if strings.EqualFold(strings.TrimSpace(version), AllPinned) {
			versions = append(versions, image.Pinned()...)
		} else {
			versions = append(versions, version)
		}
	}
	if len(versions) == 0 {
		return []string{""}
	}
	return versions
}

// Scenarios returns those of the catalogue that are selected.
func (s Selection) Scenarios(catalogue []run.Scenario) ([]run.Scenario, error) {
	return run.Select(catalogue, s.Focus, s.Skip, s.Headline)
}

// entry is an item of clusters/matrix.yaml.
type entry struct {
	Profile   string   `yaml:"profile"`
	Only      []string `yaml:"only"`
	NotYetRun bool     `yaml:"notYetRun"`
}

// entries has every profile that the user named gate, as that is what they asked about.
func (s Selection) entries() (entries []entry, err error) {
	for _, name := range s.Profiles {
		entries = append(entries, entry{Profile: strings.TrimSpace(name)})
	}
	if len(entries) > 0 {
		return entries, nil
	}
	text, err := clusters.Files.ReadFile("matrix.yaml")
	if err != nil {
		return nil, err
	}
	err = yaml.Unmarshal(text, &entries)
	return entries, err
}

// NotYetRun returns the built-in profiles that nobody has seen boot.
func NotYetRun() (profiles []string, err error) {
	entries, err := Selection{}.entries()
	for _, e := range entries {
		if e.NotYetRun {
			profiles = append(profiles, e.Profile)
		}
	}
	return profiles, err
}
