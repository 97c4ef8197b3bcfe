package health

import (
	"context"
	"errors"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/netdrill/netdrill/framework/cluster"
)

const (
	// RunLabel marks the namespaces that a run makes, with its cluster's name.
	RunLabel = "netdrill.run"
	// PodSecurityLabel says which pods a namespace admits, in place of the cluster's default.
	PodSecurityLabel = "pod-security.kubernetes.io/enforce"
)

// RunSelector picks those namespaces, and none of another run that shares the cluster.
func RunSelector(c *cluster.Cluster) string { return RunLabel + "=" + c.Name }

// ClearScenarios removes them.
func ClearScenarios(ctx context.Context, c *cluster.Cluster) error {
	api, err := c.API()
	if err != nil {
		return err
	}
	namespaces, err := api.CoreV1().Namespaces().List(ctx, metav1.ListOptions{LabelSelector: RunSelector(c)})
	if err != nil {
		return err
	}
	for _, namespace := range namespaces.Items {
		if err := ClearNamespace(ctx, api, namespace.Name); err != nil {
			return err
		}
	}
	return nil
}

// ClearNamespace deletes a namespace. Its Services and workloads go first, because the namespace controller starts
// only after five seconds, and the next scenario may want their node ports and their share of the processor.
func ClearNamespace(ctx context.Context, api *cluster.API, name string) error {
	all, now := metav1.ListOptions{}, metav1.DeleteOptions{}
	services, err := api.CoreV1().Services(name).List(ctx, all)
	if err != nil {
		return err
	}
	var errs []error
	for _, service := range services.Items {
		errs = append(errs, api.CoreV1().Services(name).Delete(ctx, service.Name, now))
	}
	errs = append(errs,
		api.AppsV1().Deployments(name).DeleteCollection(ctx, now, all),
		api.AppsV1().StatefulSets(name).DeleteCollection(ctx, now, all),
		api.CoreV1().Namespaces().Delete(ctx, name, now),
	)
	return errors.Join(slices.DeleteFunc(errs, apierrors.IsNotFound)...)
}
