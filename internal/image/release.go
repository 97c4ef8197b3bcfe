package image

import (
	"fmt"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/netdrill/netdrill/clusters"
)

// Source says where a cluster's images come from.
type Source string

// The sources of images.
const (
	Auto     Source = "auto"
	Official Source = "official"
	Built    Source = "built"
)

// release is one entry of clusters/releases.yaml.
type release struct {
	Minor         string `yaml:"minor"`
	Built         string `yaml:"built"`
	Etcd          string `yaml:"etcd"`
	Official      string `yaml:"official"`
	OfficialImage string `yaml:"officialImage"`
}

// Choice is a Kubernetes release and where its images come from.
type Choice struct {
	Source  Source
	release release
}

var versionPattern = regexp.MustCompile(`^[vV]?(\d+\.\d+)(\.\d+)?$`)

// Choose checks a version, such as 1.37 or v1.37.2, and a source against the pinned releases.
func Choose(version, source string) (Choice, error) {
	wanted := Source(strings.ToLower(source))
	if wanted != Auto && wanted != Official && wanted != Built {
		return Choice{}, fmt.Errorf("images must be auto, official or built, not %q", source)
	}
	parts := versionPattern.FindStringSubmatch(strings.TrimSpace(version))
	if parts == nil {
		return Choice{}, fmt.Errorf("%q is not a Kubernetes version: write it like 1.37 or v1.37.2", version)
	}
	minor, exact := parts[1], "v"+parts[1]+parts[2]

	var releases []release
	if err := yaml.Unmarshal([]byte(embedded("releases.yaml")), &releases); err != nil {
		return Choice{}, err
	}
	var pinned []string
	for _, r := range releases {
		switch {
		case r.Minor == minor && parts[2] == "":
			return Choice{wanted, r}, nil
		case r.Built == exact && wanted != Official:
			return Choice{Built, r}, nil
		case r.Official == exact && wanted != Built:
			return Choice{Official, r}, nil
		}
		pinned = append(pinned, fmt.Sprintf("%s (%s built, %s official)", r.Minor, r.Built, r.Official))
	}
	return Choice{}, fmt.Errorf("there are no %s images of Kubernetes %s; the releases are %s",
		strings.Replace(string(wanted), string(Auto), "pinned", 1), exact, strings.Join(pinned, ", "))
}

// Version returns the exact Kubernetes version. Until Auto is settled, that is the built one.
func (c Choice) Version() string {
	if c.Source == Official {
		return c.release.Official
	}
	return c.release.Built
}

// embedded returns a file of the clusters package. A missing one is a mistake in this program, which its tests catch.
func embedded(name string) string {
	text, err := clusters.Files.ReadFile(name)
	if err != nil {
		panic(err)
	}
	return string(text)
}
