package image

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/provider/docker"
)

// Source says where a cluster's images come from.
type Source string

// The sources of images.
const (
	Auto     Source = "auto"
	Official Source = "official"
	Built    Source = "built"
)

// Choice is a Kubernetes release and where its images come from.
type Choice struct {
	Source  Source
	release release
	// asked is the version that the user named, if any.
	asked string
	// One of these, if the profile has it, brings Kubernetes whatever the source.
	nodeImage, binaries string
}

// ErrOnlyOfficial is wrapped by the error for built images of a CNI that cannot be built.
var ErrOnlyOfficial = errors.New("has only official images")

// Choose checks a version, such as 1.37 or v1.37.2, and a source against a profile. An empty version is the profile's.
func Choose(p profile.Profile, kubernetes, source string) (Choice, error) {
	c := Choice{
		Source: Source(strings.ToLower(source)), asked: strings.TrimSpace(cmp.Or(kubernetes, p.Kubernetes)), nodeImage: p.NodeImage,
	}
	if c.Source != Auto && c.Source != Official && c.Source != Built {
		return Choice{}, fmt.Errorf("images must be auto, official or built, not %q", source)
	}
	if onlyOfficial(p.CNI) {
		if c.Source == Built || p.KubernetesBinaries != "" {
			return Choice{}, fmt.Errorf("%s %w, so it runs neither on built ones nor on kubernetesBinaries", p.CNI.Name, ErrOnlyOfficial)
		}
		c.Source = Official
	}
	if p.KubernetesBinaries != "" {
		return c.withBinaries(p.KubernetesBinaries)
	}
	wanted := c.asked
	if c.nodeImage != "" { // assume the newest until Settle can look inside the image
		wanted = cmp.Or(wanted, releases()[len(releases())-1].Minor)
	}
	found, exact, err := findRelease(wanted)
	c.release = found
	if err != nil || exact == "" {
		return c, err
	}
	switch {
	case exact == c.release.Built && c.Source == Auto && c.nodeImage == "":
		c.Source = Built
	case exact == c.release.Official && c.Source == Auto && c.release.Digest != "" && c.nodeImage == "":
		c.Source = Official
	}
	c.release = c.release.at(exact)
	return c, nil
}

// at returns the entry as it would be for another release of its minor version.
func (r release) at(exact string) release {
	if exact != r.Official {
		r.Digest = ""
	}
	r.Built = exact
	r.Official = exact
	return r
}

// adopt takes the version that the profile's own Kubernetes says that it is.
func (c Choice) adopt(found, where string) (Choice, error) {
	r, exact, err := findRelease(found)
	if err != nil {
		return Choice{}, fmt.Errorf("%s: %w", where, err)
	}
	number, err := version.ParseGeneric(exact)
	if err != nil {
		return Choice{}, fmt.Errorf("%s has Kubernetes %s, which is no exact release", where, found)
	}
	released := "v" + number.String() // without a build's own suffix
	if c.asked != "" && !slices.Contains([]string{exact, released, "v" + r.Minor}, "v"+strings.TrimLeft(c.asked, "vV")) {
		return Choice{}, fmt.Errorf("%s has Kubernetes %s, and %s was asked for", where, exact, c.asked)
	}
	c.release = r.at(exact)
	return c, nil
}

// Version returns the exact Kubernetes version. Until the choice is settled, that is only the likeliest.
func (c Choice) Version() string {
	if c.Source == Official {
		return c.release.Official
	}
	return c.release.Built
}

// Like returns a choice that is still open with the source of one that is settled.
func (c Choice) Like(settled Choice) Choice {
	if c.Source == Auto {
		c.Source = settled.Source
	}
	return c
}

// Settle turns Auto into Official or Built. It prefers what is already here, and pulls only if nothing is.
func (b Builder) Settle(ctx context.Context, choice Choice) (Choice, error) {
	if choice.nodeImage != "" {
		found, err := b.versionIn(ctx, choice.nodeImage)
		if err != nil {
			return Choice{}, fmt.Errorf("the node image %s: %w", choice.nodeImage, err)
		}
		choice, err = choice.adopt(found, "the node image "+choice.nodeImage)
		if err != nil {
			return Choice{}, err
		}
	}
	if choice.Source != Auto {
		return choice, nil
	}
	source, err := b.findSource(ctx, choice)
	if err != nil {
		return Choice{}, err
	}
	choice.Source = source
	return choice, nil
}

func (b Builder) findSource(ctx context.Context, choice Choice) (Source, error) {
	// Flannel's image comes first because it is small, and stands for the registries beside Docker Hub.
	needed := []string{officialFlannel}
	if choice.nodeImage == "" {
		node := choice.release.officialImage()
		switch {
		case docker.HasImage(ctx, node):
			return Official, nil
		case b.kubernetes(choice).Exists():
			return Built, nil
		}
		needed = append(needed, node)
	}
	for _, image := range needed {
		// Only a pull goes by the digest, and through the engine's own mirrors and proxy.
		err := b.pullUnlessPresent(ctx, image)
		switch {
		case err == nil:
		case ctx.Err() != nil || runtime.GOOS != "linux":
			return Auto, err
		default:
			b.Log.Printf("the images are built here, as an official one could not be had: %v", err)
			return Built, nil
		}
	}
	return Official, nil
}
