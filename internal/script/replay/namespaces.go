package replay

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/internal/provider/health"
	"github.com/netdrill/netdrill/internal/script"
)

// namespace returns the one that stands for a script's, and makes it at its first use. So a script can touch nothing
// that is already in the cluster, even in what it calls kube-system.
func (p *play) namespace(ctx context.Context, alias string) (string, error) {
	if name, made := p.namespaces[alias]; made {
		return name, nil
	}
	name := cluster.ScenarioNamespacePrefix + strings.ToLower(rand.Text()[:6]) + "-" + alias
	name = strings.TrimRight(name[:min(len(name), validation.DNS1123LabelMaxLength)], "-")
	p.made = append(p.made, name)
	meta := metav1.ObjectMeta{Name: name, Labels: map[string]string{health.RunLabel: p.cluster.Name}}
	if _, err := p.api.CoreV1().Namespaces().Create(ctx, &corev1.Namespace{ObjectMeta: meta}, metav1.CreateOptions{}); err != nil {
		return "", err
	}
	p.namespaces[alias] = name
	return name, p.watcher.Backends(ctx, name, p.qualifier(alias))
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
	name, all := p.namespaces[alias], metav1.ListOptions{}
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
		services, err := p.api.CoreV1().Services(name).List(ctx, all)
		if err == nil && len(services.Items) > 0 {
			return fmt.Errorf("%d are left", len(services.Items))
		}
		return err
	})
}

func forget[T any](objects map[script.Ref]T, namespace string) {
	maps.DeleteFunc(objects, func(name script.Ref, _ T) bool { return name.Namespace == namespace })
}

// clear takes away at once what could trouble the next script.
func (p *play) clear(ctx context.Context, namespace string) error {
	all, now := metav1.ListOptions{}, metav1.DeleteOptions{}
	return errors.Join(slices.DeleteFunc([]error{
		health.ClearNamespace(ctx, p.api, namespace),
		p.api.DiscoveryV1().EndpointSlices(namespace).DeleteCollection(ctx, now, all),
		p.api.CoreV1().Pods(namespace).DeleteCollection(ctx, now, all),
	}, apierrors.IsNotFound)...)
}
