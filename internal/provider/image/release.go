package image

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/netdrill/netdrill/clusters"
)

// release is one entry of clusters/releases.yaml.
type release struct {
	Minor    string `yaml:"minor"`
	Built    string `yaml:"built"`
	Etcd     string `yaml:"etcd"`
	Official string `yaml:"official"`
	Digest   string `yaml:"digest"`
}

var releases = sync.OnceValue(func() (all []release) {
	if err := yaml.Unmarshal([]byte(embedded("releases.yaml")), &all); err != nil {
		panic(err) // a mistake in this program, which its tests catch
	}
	return all
})

// Pinned returns the minor versions whose every module is pinned, oldest first.
func Pinned() []string {
	var minors []string
	for _, r := range releases() {
		if r.pinned() {
			minors = append(minors, r.Minor)
		}
	}
	return minors
}

func (r release) pin() string { return "kubernetes-" + r.Built }

func (r release) pinned() bool {
	_, err := fs.Stat(clusters.Files, "components/"+r.pin()+".mod")
	return err == nil
}

func (r release) officialImage() string {
	return strings.TrimSuffix("kindest/node:"+r.Official+"@"+r.Digest, "@")
}

// parseVersion reads a minor version, such as 1.37, or an exact one, such as v1.37.2-rc.1. exact is empty for a minor one.
func parseVersion(text string) (minor *version.Version, exact string, err error) {
	number := strings.TrimLeft(strings.TrimSpace(text), "vV")
	if full, err := version.ParseSemantic(number); err == nil {
		return version.MajorMinor(full.Major(), full.Minor()), "v" + full.String(), nil
	}
	minor, err = version.ParseMajorMinor(number)
	if err != nil || minor.String() != number { // the library ignores whatever follows the minor number
		return nil, "", fmt.Errorf("%q is not a Kubernetes version: write it like 1.37 or v1.37.2", text)
	}
	return minor, "", nil
}

// findRelease returns the entry for a version, and that version if it is an exact one. One that is newer than every
// entry is taken to be like the newest.
func findRelease(text string) (found release, exact string, err error) {
	minor, exact, err := parseVersion(text)
	if err != nil {
		return found, "", err
	}
	all := releases()
	oldest := all[0]
	newest := all[len(all)-1]
	i := slices.IndexFunc(all, func(r release) bool { return r.Minor == minor.String() })
	switch {
	case i >= 0:
		return all[i], exact, nil
	case !minor.GreaterThan(version.MustParseMajorMinor(newest.Minor)):
		return found, "", fmt.Errorf("there is no support for Kubernetes %s: the oldest release that runs is %s", minor, oldest.Minor)
	case exact == "":
		return found, "", fmt.Errorf("the newest known Kubernetes is %s, so name a release of %s in full, like v%[2]s.0", newest.Minor, minor)
	default:
		return release{Minor: minor.String(), Etcd: newest.Etcd}, exact, nil
	}
}

// embedded returns a file of the clusters package. A missing one is a mistake in this program, which its tests catch.
func embedded(name string) string {
	text, err := clusters.Files.ReadFile(name)
	if err != nil {
		panic(err)
	}
	return string(text)
}
