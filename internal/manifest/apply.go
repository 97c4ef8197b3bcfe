package manifest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// sniffed is how far the decoder looks to tell JSON from YAML.
const sniffed = 4096

// Decode returns the objects of a manifest, of whatever kinds, with any lists unpacked.
func Decode(text string) ([]*unstructured.Unstructured, error) {
	var objects []*unstructured.Unstructured
	collect := func(object runtime.Object) error {
		found, _ := object.(*unstructured.Unstructured) // a list's items are nothing else
		if found.GetAPIVersion() == "" || found.GetKind() == "" || found.GetName() == "" {
			return errors.New("it needs apiVersion, kind and metadata.name")
		}
		objects = append(objects, found)
		return nil
	}
	decoder := yaml.NewYAMLOrJSONDecoder(strings.NewReader(strings.TrimPrefix(text, "\ufeff")), sniffed)
	for {
		var document unstructured.Unstructured
		switch err := decoder.Decode(&document.Object); {
		case errors.Is(err, io.EOF):
			return objects, nil
		case err != nil:
			return nil, fmt.Errorf("object %d: %w", len(objects)+1, err)
		}
		var err error
		if document.IsList() {
			err = document.EachListItem(collect)
		} else if len(document.Object) > 0 {
			err = collect(&document)
		}
		if err != nil {
			return nil, fmt.Errorf("object %d: %w", len(objects)+1, err)
		}
	}
}

// Apply creates or updates an object. One that needs a namespace and names none gets the given one.
func Apply(ctx context.Context, api client.Client, object *unstructured.Unstructured, namespace string) error {
	namespaced, err := api.IsObjectNamespaced(object)
	if err == nil {
		if namespaced && object.GetNamespace() == "" {
			object.SetNamespace(namespace)
		}
		err = api.Apply(ctx, client.ApplyConfigurationFromUnstructured(object), client.FieldOwner("netdrill"), client.ForceOwnership)
	}
	if err != nil {
		return fmt.Errorf("%s %s: %w", object.GetKind(), object.GetName(), err)
	}
	return nil
}
