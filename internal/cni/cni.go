// Package cni turns a profile's pod network into the objects that install it.
package cni

import (
	"fmt"
	"maps"
	"net/netip"
	"os"
	"regexp"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/netdrill/netdrill/clusters"
	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/manifest"
	"github.com/netdrill/netdrill/internal/spelling"
)

// Settings are what a CNI may need to know of its cluster.
type Settings struct {
	Kubernetes string
	// Image is that of the built-in CNI that the profile names, if it names one.
	Image                    string
	PodSubnet, ServiceSubnet netip.Prefix
	APIServer                netip.AddrPort
}

// Objects returns what installs a CNI, in the order in which to create it.
func Objects(c profile.CNI, settings Settings) ([]*unstructured.Unstructured, error) {
	var sources []source
	if !c.OwnObjects() {
		text, err := clusters.Files.ReadFile("cni/" + c.Name + ".yaml")
		if err != nil {
			return nil, err
		}
		sources = append(sources, source{c.Name, string(text)})
	}
	if c.Chart != "" {
		rendered, err := renderChart(c, settings)
		if err != nil {
			return nil, fmt.Errorf("the chart %s: %w", c.Chart, err)
		}
		sources = append(sources, rendered...)
	}
	for _, file := range c.Manifests {
		text, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		sources = append(sources, source{file, string(text)})
	}

	var objects []*unstructured.Unstructured
	for _, s := range sources {
		found, err := s.objects(settings)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", s.name, err)
		}
		objects = append(objects, found...)
	}
	if len(objects) == 0 {
		return nil, fmt.Errorf("the CNI %s has no objects to install", c.Name)
	}
	return objects, nil
}

// source is YAML, and what to call it in a message.
type source struct{ name, text string }

func (s source) objects(settings Settings) ([]*unstructured.Unstructured, error) {
	text, err := settings.fillIn(s.text)
	if err != nil {
		return nil, err
	}
	return manifest.Decode(text)
}

// Only our own prefix, as manifests hold shell scripts and templates that are not ours to read.
var placeholder = regexp.MustCompile(`\$\{(NETDRILL_\w*)\}`)

func (s Settings) fillIn(text string) (filled string, err error) {
	values := map[string]string{
		"NETDRILL_POD_SUBNET": s.PodSubnet.String(), "NETDRILL_SERVICE_SUBNET": s.ServiceSubnet.String(),
		"NETDRILL_API_HOST": s.APIServer.Addr().String(), "NETDRILL_API_PORT": strconv.Itoa(int(s.APIServer.Port())),
	}
	if s.Image != "" {
		values["NETDRILL_CNI_IMAGE"] = s.Image
	}
	filled = placeholder.ReplaceAllStringFunc(text, func(found string) string {
		name := placeholder.FindStringSubmatch(found)[1]
		value, known := values[name]
		if !known && err == nil {
			err = fmt.Errorf("there is no %s here; %s", found, spelling.Hint(name, slices.Sorted(maps.Keys(values))))
		}
		return value
	})
	return filled, err
}
