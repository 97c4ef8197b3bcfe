package manifest

import (
	"context"
	"errors"
	"fmt"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netdrill/netdrill/internal/base/yamlfile"
)

// Objects returns the objects in a manifest's documents, of whatever kinds, with any lists unpacked.
func Objects(documents []*yaml.Node) ([]*unstructured.Unstructured, error) {
	var objects []*unstructured.Unstructured
	collect := func(object runtime.Object) error {
		found, _ := object.(*unstructured.Unstructured) // a list's items are nothing else
		if found.GetAPIVersion() == "" || found.GetKind() == "" || found.GetName() == "" {
			return errors.New("it needs apiVersion, kind and metadata.name")
		}
		objects = append(objects, found)
		return nil
	}
	for _, root := range documents {
		var document unstructured.Unstructured
		err := yamlfile.Unmarshal(root, &document.Object)
		if err != nil {
			return nil, fmt.Errorf("object %d: %w", len(objects)+1, err)
		}
		if document.IsList() {
			err = document.EachListItem(collect)
		} else if len(document.Object) > 0 {
			err = collect(&document)
		}
		if err != nil {
			return nil, fmt.Errorf("object %d: %w", len(objects)+1, err)
		}
	}
	return objects, nil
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
