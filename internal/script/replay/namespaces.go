package replay

import (
	"context"
	"fmt"
	"maps"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/kube"
	"github.com/netdrill/netdrill/internal/script"
)

// namespace returns the one that stands for a script's, and makes it at its first use. So a script can touch nothing
// that is already in the cluster, even in what it calls kube-system.
func (p *play) namespace(ctx context.Context, alias string) (string, error) {
	if name, made := p.namespaces[alias]; made {
		return name, nil
	}
	name, err := p.drill.AddNamespace(ctx, alias)
	if err != nil {
		return "", err
	}
	return name, p.adoptNamespace(ctx, alias, name)
}

// relocate moves an object to the namespace that stands for its own, and returns what the script calls it.
func (p *play) relocate(ctx context.Context, object metav1.Object) (script.Ref, error) {
	name := script.RefTo(object)
	namespace, err := p.namespace(ctx, name.Namespace)
	object.SetNamespace(namespace)
	return name, err
}

// adoptNamespace gives a new one the service account without which it takes no pod, as its controller may be late or stopped.
func (p *play) adoptNamespace(ctx context.Context, alias, name string) error {
	p.namespaces[alias] = name
	return client.IgnoreAlreadyExists(p.objects.Create(ctx, &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Name: "default", Namespace: name}}))
}

func (p *play) applyNamespace(ctx context.Context, a script.ApplyNamespace) error {
	name, err := p.namespace(ctx, a.Name)
	if err != nil {
		return err
	}
	change := script.ChangeTo(p.namespaceLabels[a.Name], a.Labels)
	delete(change, kube.RunLabel)
	p.namespaceLabels[a.Name] = a.Labels
	_, err = p.api.CoreV1().Namespaces().Patch(ctx, name, types.MergePatchType, labelsPatch(change), metav1.PatchOptions{})
	return err
}

// qualifier returns a namespace as the model has it.
func (p *play) qualifier(alias string) string {
	if alias == "" {
		return ""
	}
	return p.namespaces[alias]
}

// deleteNamespace leaves emptying it to the cluster, and waits for that.
func (p *play) deleteNamespace(ctx context.Context, alias string) error {
	name := p.namespaces[alias]
	if err := p.api.CoreV1().Namespaces().Delete(ctx, name, metav1.DeleteOptions{}); err != nil {
		return err
	}
	for backend := range p.pods {
		if backend.Namespace == alias {
			p.dismiss(ctx, backend)
		}
	}
	forget(p.pods, alias)
	forget(p.services, alias)
	forget(p.slices, alias)
	forget(p.endpoints, alias)
	forget(p.policies, alias)
	delete(p.namespaceLabels, alias)
	delete(p.namespaces, alias)
	return cluster.Await(ctx, "its Services to go", func(ctx context.Context) error {
		services, err := p.api.CoreV1().Services(name).List(ctx, metav1.ListOptions{})
		if err == nil && len(services.Items) > 0 {
			return fmt.Errorf("%d are left", len(services.Items))
		}
		return err
	})
}

func forget[T any](objects map[script.Ref]T, namespace string) {
	maps.DeleteFunc(objects, func(name script.Ref, _ T) bool { return name.Namespace == namespace })
}
