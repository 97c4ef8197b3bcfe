package kube

import (
	"context"
	"errors"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/netdrill/netdrill/framework/cluster"
)

const (
	// RunLabel marks the namespaces that a run makes, with its cluster's name.
	RunLabel = "netdrill.run"
	// PodSecurityLabel says which pods a namespace admits, in place of the cluster's default.
	PodSecurityLabel = "pod-security.kubernetes.io/enforce"
)

// RunSelector picks the namespaces of a run, and none of another run that shares the cluster.
func RunSelector(c *cluster.Cluster) string { return RunLabel + "=" + c.Name }

// NewNamespace returns a namespace for backends, which is yet to be created. Its name shows as much of hint as fits.
func NewNamespace(c *cluster.Cluster, hint string) *corev1.Namespace {
	suffix := "-" + rand.String(6)
	name := cluster.ScenarioNamespacePrefix + strings.ReplaceAll(hint, "/", "-")
	name = name[:min(len(name), validation.DNS1123LabelMaxLength-len(suffix))] + suffix
	labels := map[string]string{RunLabel: c.Name}
	if c.PodSecurity != "" {
		labels[PodSecurityLabel] = c.PodSecurity
	}
	return &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: labels}}
}

// ClearRun removes all the namespaces that RunSelector picks.
func ClearRun(ctx context.Context, c *cluster.Cluster) error {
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

// ClearNamespace deletes a namespace. It does not leave the contents to the namespace controller, which starts only
// after five seconds: the next scenario may want their node ports and their share of the processor.
func ClearNamespace(ctx context.Context, api *cluster.API, name string) error {
	var all metav1.ListOptions
	var now metav1.DeleteOptions
	services, err := api.CoreV1().Services(name).List(ctx, all)
	if err != nil {
		return err
	}
	var failures []error
	for _, service := range services.Items {
		failures = append(failures, api.CoreV1().Services(name).Delete(ctx, service.Name, now))
	}
	failures = append(failures,
		api.AppsV1().Deployments(name).DeleteCollection(ctx, now, all),
		api.AppsV1().StatefulSets(name).DeleteCollection(ctx, now, all),
		api.CoreV1().Namespaces().Delete(ctx, name, now),
	)
	// These go last, when nothing can make them anew. A user who may not delete them leaves them to the controller.
	failures = append(failures, slices.DeleteFunc([]error{
		api.DiscoveryV1().EndpointSlices(name).DeleteCollection(ctx, now, all),
		api.CoreV1().Pods(name).DeleteCollection(ctx, now, all),
	}, apierrors.IsForbidden)...)
	return errors.Join(slices.DeleteFunc(failures, apierrors.IsNotFound)...)
}
