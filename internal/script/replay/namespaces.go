package replay

import (
	"context"
	"fmt"
	"maps"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/internal/script"
)

// namespace returns the one that stands for a script's, and makes it at its first use. So a script can touch nothing
// that is already in the cluster, even in what it calls kube-system.
func (p *play) namespace(ctx context.Context, alias string) (string, error) {
	if name, made := p.namespaces[alias]; made {
		return name, nil
	}
	name, err := p.drill.AddNamespace(ctx, alias)
	if err == nil {
		p.namespaces[alias] = name
	}
	return name, err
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
