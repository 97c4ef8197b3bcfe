package image

import (
	"fmt"
	"io/fs"
	"regexp"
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

var versionPattern = regexp.MustCompile(`^[vV]?([1-9]\d{0,3}\.\d{1,4})(\.\d{1,4}(?:-[0-9A-Za-z.-]+)?(?:\+[0-9A-Za-z.-]+)?)?$`)

// findRelease returns the entry for a version, and that version if it is an exact one. One that is newer than every
// entry is taken to be like the newest.
func findRelease(text string) (found release, exact string, err error) {
	parts := versionPattern.FindStringSubmatch(strings.TrimSpace(text))
	if parts == nil {
		return found, "", fmt.Errorf("%q is not a Kubernetes version: write it like 1.37 or v1.37.2", text)
	}
	minor, all := parts[1], releases()
	if parts[2] != "" {
		exact = "v" + minor + parts[2]
	}
	oldest, newest := all[0], all[len(all)-1]
	switch i := slices.IndexFunc(all, func(r release) bool { return r.Minor == minor }); {
	case i >= 0:
		return all[i], exact, nil
	case !version.MustParseGeneric(minor).GreaterThan(version.MustParseGeneric(newest.Minor)):
		return found, "", fmt.Errorf("there is no support for Kubernetes %s: the oldest release that runs is %s", minor, oldest.Minor)
	case exact == "":
		return found, "", fmt.Errorf("the newest known Kubernetes is %s, so name a release of %s in full, like v%[2]s.0", newest.Minor, minor)
	default:
		return release{Minor: minor, Etcd: newest.Etcd}, exact, nil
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
