package script

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"go.yaml.in/yaml/v3"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/base/spelling"
	"github.com/netdrill/netdrill/internal/base/yamlfile"
)

// The kinds of object that are applied as they are.
const (
	serviceKind   = "Service"
	sliceKind     = "EndpointSlice"
	endpointsKind = "Endpoints"
	policyKind    = "NetworkPolicy"
	namespaceKind = "Namespace"
)

// versions has the API version of each kind that a script can use.
var versions = map[string]string{
	serviceKind: "v1", sliceKind: "discovery.k8s.io/v1", namespaceKind: "v1", endpointsKind: "v1", policyKind: "networking.k8s.io/v1",
	"Pod": "v1", "ReplicationController": "v1", "Deployment": "apps/v1", "StatefulSet": "apps/v1", "DaemonSet": "apps/v1", "ReplicaSet": "apps/v1",
}

// object is one that a script can use, and where it stands.
type object struct {
	document

	value runtime.Object
}

func (o object) kind() string { return text(o.root, "kind") }

// applyAll applies objects with the backends first, as a slice may refer to one that the file has after it.
func (r *reader) applyAll(documents []document) error {
	objects, err := r.objects(documents)
	if err != nil {
		return err
	}
	objects = slices.DeleteFunc(slices.Clone(objects), func(o object) bool { return r.kubernetesWrites(o.value, objects) })
	if err := r.applyWorkloads(objects); err != nil {
		return err
	}
	if r.foreign {
		for _, service := range servicesAmong(objects) {
			r.adopt(service, objects)
		}
		if err := r.supplyBackends(objects); err != nil {
			return err
		}
	}
	for _, o := range objects {
		r.origin = o.origin
		if err := r.apply(o.root, o.value); err != nil {
			return err
		}
	}
	return nil
}

// apply applies an object that is no workload.
func (r *reader) apply(node *yaml.Node, value runtime.Object) error {
	if err := r.standInForAddresses(node, value); err != nil {
		return err
	}
	if action := r.applyAction(value); action != nil {
		return r.do(node, action)
	}
	return nil
}

// objects returns those that a script can use, with any lists unpacked.
func (r *reader) objects(documents []document) (objects []object, err error) {
	for _, d := range documents {
		r.origin = d.origin
		if items := yamlfile.Field(d.root, "items"); items != nil && strings.HasSuffix(text(d.root, "kind"), "List") {
			d.root = items
		}
		var found []object
		if d.root.Kind == yaml.SequenceNode {
			found, err = r.objects(documentsOf(d.origin, d.root.Content...))
		} else {
			found, err = r.object(d)
		}
		if err != nil {
			return nil, err
		}
		objects = append(objects, found...)
	}
	return objects, nil
}

func find(node *yaml.Node, path ...string) *yaml.Node {
	for _, key := range path {
		if node != nil {
			node = yamlfile.Field(node, key)
		}
	}
	return node
}

func text(node *yaml.Node, path ...string) string { return orZero(find(node, path...)).Value }

// object refuses only what is, or was meant to be, of a kind that would be applied.
func (r *reader) object(d document) ([]object, error) {
	node := d.root
	version := text(node, "apiVersion")
	kind := text(node, "kind")
	name := text(node, "metadata", "name")
	wanted, usable := versions[kind]
	if version == "" || kind == "" || name == "" && usable {
		return nil, r.errorf(node, "an object needs apiVersion, kind and metadata.name")
	}
	at := yamlfile.Field(node, "apiVersion")
	named := schema.FromAPIVersionAndKind(version, kind)
	value, unknown := scheme.Scheme.New(named)
	meant, near := spelling.Nearest(kind, append(slices.Sorted(maps.Keys(versions)), "List"))
	what := strings.TrimSpace(kind + " " + name)
	switch custom := strings.Contains(named.Group, ".") && !scheme.Scheme.IsGroupRegistered(named.Group); {
	case version == wanted:
		return []object{{d, value}}, cmp.Or(r.refuseRepeated(node), r.decode(node, "the "+kind, value))
	case custom: // a group of one's own must have a dot
		r.note(weightOfKind(kind), what, "it is not applied, as its kind is not one of Kubernetes' own")
	case usable && removal(value) != "":
		return nil, r.errorf(at, "%s %s %s", version, kind, removal(value))
	case usable:
		return nil, r.errorf(at, "Kubernetes has no %s in %s, or has removed it; use %s", kind, version, wanted)
	case unknown != nil && near:
		return nil, r.errorf(at, "Kubernetes has no kind %q in %s, or has removed it; did you mean %q?", kind, version, meant)
	default:
		r.note(weightOfKind(kind), what, "it is not applied, as the model does not cover its kind")
	}
	return nil, nil
}

// routingKinds are words in the kinds of object, Kubernetes' own or not, that steer traffic.
var routingKinds = []string{"Policy", "Ingress", "Gateway", "Route", "Service", "Endpoint", "Network", "Pool", "Rule"}

func weightOfKind(kind string) Weight {
	steers := slices.ContainsFunc(routingKinds, func(word string) bool { return strings.Contains(kind, word) })
	if steers && kind != "ServiceAccount" {
		return Unjudged
	}
	return Immaterial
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
		maps.DeleteFunc(o.Labels, func(key, _ string) bool {
			return key == corev1.LabelMetadataName || strings.HasPrefix(key, podSecurityLabels)
		})
		return ApplyNamespace{newRef(o.Name, "").Namespace, o.Labels}
	case *corev1.Service:
		if class := o.Spec.LoadBalancerClass; class != nil {
			r.note(Replaced, "the loadBalancerClass "+*class+" of "+RefTo(o).String(), "the outside host plays the balancer")
		}
		return ApplyService{&corev1.Service{ObjectMeta: r.portable(serviceKind, o.ObjectMeta), Spec: o.Spec, Status: balancerStatus(o)}}
	case *Endpoints:
		return ApplyEndpoints{&Endpoints{ObjectMeta: r.portable(endpointsKind, o.ObjectMeta), Subsets: o.Subsets}}
	case *networkingv1.NetworkPolicy:
		if p := r.world.profile; p.Lacks(profile.NetworkPolicies) != "" {
			r.note(Unjudged, policyKind+" "+RefTo(o).String(), "it is ignored, as "+p.Name+" is not known to enforce policies; cilium-ebpf does")
		}
		return ApplyPolicy{&networkingv1.NetworkPolicy{ObjectMeta: r.portable(policyKind, o.ObjectMeta), Spec: o.Spec}}
	case *discoveryv1.EndpointSlice:
		o.TypeMeta = metav1.TypeMeta{}
		o.ObjectMeta = r.portable(sliceKind, o.ObjectMeta)
		return ApplySlice{o}
	default:
		return nil
	}
}

// podSecurityLabels would have a namespace refuse the backends, which are not the pods that they were meant for.
const podSecurityLabels = "pod-security.kubernetes.io/"

// balancerStatus returns what a Service's status says of its balancer, if that is no plain address: those are netdrill's to give.
func balancerStatus(service *corev1.Service) (status corev1.ServiceStatus) {
	ingress := service.Status.LoadBalancer.Ingress
	plain := func(in corev1.LoadBalancerIngress) bool {
		return in.IP != "" && orZero(in.IPMode) != corev1.LoadBalancerIPModeProxy
	}
	if !slices.ContainsFunc(ingress, plain) {
		status.LoadBalancer.Ingress = ingress
	}
	return status
}

func (r *reader) portable(kind string, meta metav1.ObjectMeta) metav1.ObjectMeta {
	delete(meta.Annotations, corev1.LastAppliedConfigAnnotation)
	for _, key := range slices.Sorted(maps.Keys(meta.Annotations)) {
		r.note(weightOfAnnotation(key), fmt.Sprintf("the annotation %s of the %s %s", key, kind, RefTo(&meta)), "it is applied, but the model expects nothing of it")
	}
	return metav1.ObjectMeta{Name: meta.Name, Namespace: RefTo(&meta).Namespace, Labels: meta.Labels, Annotations: meta.Annotations}
}

// weightOfAnnotation picks out those that a proxy, a CNI or a balancer may act on.
func weightOfAnnotation(key string) Weight {
	if slices.ContainsFunc([]string{"service.", "cilium.io", "metallb", "projectcalico.org", "kube-router.io"}, func(part string) bool { return strings.Contains(key, part) }) {
		return Unjudged
	}
	return Immaterial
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
	kind, name, err := r.named(node, serviceKind, sliceKind, endpointsKind, policyKind)
	switch {
	case err != nil:
		return err
	case kind == serviceKind:
		return patched(r, node, kind, r.world.Services, name)
	case kind == endpointsKind:
		return patched(r, node, kind, r.world.Endpoints, name)
	case kind == policyKind:
		return patched(r, node, kind, r.world.Policies, name)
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
	return r.apply(node, merged)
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
	kind, name, err := r.named(node, slices.Sorted(maps.Keys(versions))...)
	switch {
	case err != nil:
		return err
	case kind == serviceKind:
		return r.do(node, DeleteService{name})
	case kind == sliceKind:
		return r.do(node, DeleteSlice{name})
	case kind == endpointsKind:
		return r.do(node, DeleteEndpoints{name})
	case kind == policyKind:
		return r.do(node, DeletePolicy{name})
	case kind == namespaceKind:
		return r.do(node, DeleteNamespace{newRef(name.Name, "").Namespace})
	default:
		return r.deleteWorkload(node, identity{kind, name})
	}
}
