package script

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"go.yaml.in/yaml/v3"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/netdrill/netdrill/internal/base/spelling"
	"github.com/netdrill/netdrill/internal/base/yamlfile"
)

// The kinds of object that are applied as they are.
const (
	serviceKind   = "Service"
	sliceKind     = "EndpointSlice"
	namespaceKind = "Namespace"
)

// versions has the API version of each kind that a script can use.
var versions = map[string]string{
	serviceKind: "v1", sliceKind: "discovery.k8s.io/v1", namespaceKind: "v1", "Pod": "v1", "ReplicationController": "v1",
	"Deployment": "apps/v1", "StatefulSet": "apps/v1", "DaemonSet": "apps/v1", "ReplicaSet": "apps/v1",
}

type object struct {
	node  *yaml.Node
	value runtime.Object
}

// applyAll applies objects with the workloads first, as a slice may refer to a backend that the file has after it.
func (r *reader) applyAll(nodes []*yaml.Node) error {
	objects, err := r.objects(nodes)
	if err != nil {
		return err
	}
	for _, o := range objects {
		if w, is := asWorkload(o.value); is {
			if err := r.applyWorkload(o.node, w, objects); err != nil {
				return err
			}
		}
	}
	for _, o := range objects {
		if action := r.applyAction(o.value); action != nil {
			if err := r.do(o.node, action); err != nil {
				return err
			}
		}
	}
	return nil
}

// objects returns those that a script can use, with any lists unpacked.
func (r *reader) objects(nodes []*yaml.Node) (objects []object, err error) {
	for _, node := range nodes {
		if items := yamlfile.Field(node, "items"); items != nil && strings.HasSuffix(text(node, "kind"), "List") {
			node = items
		}
		var found []object
		if node.Kind == yaml.SequenceNode {
			found, err = r.objects(node.Content)
		} else {
			found, err = r.object(node)
		}
		if err != nil {
			return nil, err
		}
		objects = append(objects, found...)
	}
	return objects, nil
}

func text(node *yaml.Node, path ...string) string {
	for _, key := range path {
		node = yamlfile.Field(node, key)
		if node == nil {
			return ""
		}
	}
	return node.Value
}

func (r *reader) object(node *yaml.Node) ([]object, error) {
	version := text(node, "apiVersion")
	kind := text(node, "kind")
	name := text(node, "metadata", "name")
	if version == "" || kind == "" || name == "" {
		return nil, r.errorf(node, "an object needs apiVersion, kind and metadata.name")
	}
	at := yamlfile.Field(node, "apiVersion")
	value, unknown := scheme.Scheme.New(schema.FromAPIVersionAndKind(version, kind))
	switch wanted, usable := versions[kind]; {
	case removal(value) != "":
		return nil, r.errorf(at, "%s %s %s", version, kind, removal(value))
	case version == wanted:
		return []object{{node, value}}, r.decode(node, "the "+kind, value)
	case unknown != nil && !scheme.Scheme.IsGroupRegistered(schema.FromAPIVersionAndKind(version, kind).Group):
		r.omit(kind+" "+name, "it is not applied, as its kind is not one of Kubernetes' own")
	case usable:
		return nil, r.errorf(at, "Kubernetes has no %s in %s, or has removed it; use %s", kind, version, wanted)
	case unknown != nil:
		return nil, r.errorf(at, "Kubernetes has no kind %q in %s, or has removed it; %s", kind, version, spelling.Hint(kind, slices.Sorted(maps.Keys(versions))))
	case kind == "Endpoints":
		return nil, r.errorf(at, "Endpoints are deprecated, and netdrill does not model them; write an EndpointSlice")
	default:
		r.omit(kind+" "+name, "it is not applied, as the model does not cover its kind")
	}
	return nil, nil
}

// removal says when an object's API version was removed, if it was.
func removal(value runtime.Object) string {
	old, removed := value.(interface{ APILifecycleRemoved() (major, minor int) })
	if !removed {
		return ""
	}
	major, minor := old.APILifecycleRemoved()
	message := fmt.Sprintf("was removed in Kubernetes %d.%d", major, minor)
	if replaced, is := value.(interface {
		APILifecycleReplacement() schema.GroupVersionKind
	}); is {
		message += "; use " + replaced.APILifecycleReplacement().GroupVersion().String()
	}
	return message
}

// applyAction returns the action that applies an object, without what only its last cluster knew of it; or nil.
func (r *reader) applyAction(value runtime.Object) Action {
	switch o := value.(type) {
	case *corev1.Namespace:
		return ApplyNamespace{newRef(o.Name, "").Namespace}
	case *corev1.Service:
		return ApplyService{&corev1.Service{ObjectMeta: r.portable(serviceKind, o.ObjectMeta), Spec: o.Spec}}
	case *discoveryv1.EndpointSlice:
		if strings.HasSuffix(o.Labels[discoveryv1.LabelManagedBy], "-controller.k8s.io") {
			r.omit(sliceKind+" "+RefTo(o).String(), "it is not applied, as Kubernetes writes such slices itself")
			return nil
		}
		o.TypeMeta = metav1.TypeMeta{}
		o.ObjectMeta = r.portable(sliceKind, o.ObjectMeta)
		return ApplySlice{o}
	default:
		return nil
	}
}

func (r *reader) portable(kind string, meta metav1.ObjectMeta) metav1.ObjectMeta {
	delete(meta.Annotations, corev1.LastAppliedConfigAnnotation)
	for _, key := range slices.Sorted(maps.Keys(meta.Annotations)) {
		r.omit(fmt.Sprintf("the annotation %s of the %s %s", key, kind, RefTo(&meta)), "it is applied, but the model expects nothing of it")
	}
	return metav1.ObjectMeta{Name: meta.Name, Namespace: RefTo(&meta).Namespace, Labels: meta.Labels, Annotations: meta.Annotations}
}

// named returns the kind and the name of the object that a patch or a deletion is for.
func (r *reader) named(node *yaml.Node, kinds ...string) (string, Ref, error) {
	kind := text(node, "kind")
	name := newRef(text(node, "metadata", "namespace"), text(node, "metadata", "name"))
	switch {
	case kind == "" || name.Name == "":
		return "", name, r.errorf(node, "it needs kind and metadata.name, to say which object it is for")
	case !slices.Contains(kinds, kind):
		return "", name, r.errorf(node, "this step cannot take the kind %q; %s", kind, spelling.Hint(kind, kinds))
	default:
		return kind, name, nil
	}
}

func (r *reader) patch(node *yaml.Node) error {
	kind, name, err := r.named(node, serviceKind, sliceKind)
	switch {
	case err != nil:
		return err
	case kind == serviceKind:
		return patched(r, node, kind, r.world.Services, name)
	default:
		return patched(r, node, kind, r.world.Slices, name)
	}
}

// patched applies what a JSON merge patch makes of an object.
func patched[T any, Object interface {
	*T
	runtime.Object
}](r *reader, node *yaml.Node, kind string, objects map[Ref]Object, name Ref) error {
	if err := r.decode(node, "the patch", new(T)); err != nil {
		return err
	}
	var patch json.RawMessage
	old, err := lookUp(kind, objects, name)
	if err == nil {
		err = yamlfile.Unmarshal(node, &patch)
	}
	merged := Object(new(T))
	if err == nil {
		err = merge(old, patch, merged)
	}
	if err != nil {
		return r.errorf(node, "%w", err)
	}
	if action := r.applyAction(merged); action != nil {
		return r.do(node, action)
	}
	return nil
}

func merge(old runtime.Object, patch []byte, into runtime.Object) error {
	text, err := json.Marshal(old)
	if err == nil {
		text, err = jsonpatch.MergePatch(text, patch)
	}
	if err != nil {
		return err
	}
	return json.Unmarshal(text, into)
}

func (r *reader) delete(node *yaml.Node) error {
	kind, name, err := r.named(node, serviceKind, sliceKind, namespaceKind)
	switch {
	case err != nil:
		return err
	case kind == serviceKind:
		return r.do(node, DeleteService{name})
	case kind == sliceKind:
		return r.do(node, DeleteSlice{name})
	default:
		return r.do(node, DeleteNamespace{newRef(name.Name, "").Namespace})
	}
}
