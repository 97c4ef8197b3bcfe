package monitor

import (
	"context"
	"errors"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/internal/monitor/controller"
)

// kind is one of which the monitor has objects.
type kind struct {
	apiVersion, name string
	// anywhere means that they are not only in its namespace.
	anywhere bool
}

const rbac = "rbac.authorization.k8s.io/v1"

var (
	// chartKinds are all that the chart can have.
	chartKinds = []kind{
		{apiVersion: "apps/v1", name: "Deployment"},
		{apiVersion: "apps/v1", name: "DaemonSet"},
		{apiVersion: "v1", name: "Secret"},
		{apiVersion: "v1", name: "ConfigMap"},
		{apiVersion: "v1", name: "ServiceAccount"},
		{apiVersion: "coordination.k8s.io/v1", name: "Lease"},
		{apiVersion: "monitoring.coreos.com/v1", name: "PodMonitor"},
		{apiVersion: "monitoring.coreos.com/v1", name: "PrometheusRule"},
		{apiVersion: rbac, name: "RoleBinding", anywhere: true},
		{apiVersion: rbac, name: "Role", anywhere: true},
		{apiVersion: rbac, name: "ClusterRoleBinding", anywhere: true},
		{apiVersion: rbac, name: "ClusterRole", anywhere: true},
	}
	// madeKinds are what the controller and the workloads make.
	madeKinds = []kind{{apiVersion: "v1", name: "Service"}, {apiVersion: "v1", name: "Pod"}}
)

// Uninstall removes all of the monitor, and its namespace if it made that. It reports whether there was anything to remove.
func (m Monitor) Uninstall(ctx context.Context) (found bool, err error) {
	everything := func(unstructured.Unstructured) bool { return true }
	// Without its rights, a controller that is still ending can make nothing more.
	found, err = m.remove(ctx, chartKinds, everything)
	if err != nil {
		return found, err
	}
	err = cluster.Await(ctx, "the monitor to go", func(ctx context.Context) error {
		left, err := m.remove(ctx, madeKinds, everything)
		namespaceLeft, namespaceErr := m.removeNamespace(ctx)
		found = found || left || namespaceLeft
		if left || namespaceLeft {
			return errors.Join(errors.New("some of it is still there; a pod on a lost node stays until that node is deleted"), err, namespaceErr)
		}
		return errors.Join(err, namespaceErr)
	})
	return found, errors.Join(err, m.removeEvents(ctx))
}

// remove deletes those of the monitor's objects that are unwanted, and reports whether there were any.
func (m Monitor) remove(ctx context.Context, kinds []kind, unwanted func(unstructured.Unstructured) bool) (found bool, err error) {
	for _, k := range kinds {
		options := []client.ListOption{client.MatchingLabels(m.owned())}
		if !k.anywhere {
			options = append(options, client.InNamespace(m.Namespace))
		}
		var list unstructured.UnstructuredList
		list.SetGroupVersionKind(schema.FromAPIVersionAndKind(k.apiVersion, k.name+"List"))
		if err := m.objects().List(ctx, &list, options...); err != nil && !meta.IsNoMatchError(err) {
			return found, err
		}
		for _, object := range list.Items {
			if !unwanted(object) {
				continue
			}
			found = true
			if object.GetDeletionTimestamp() != nil {
				continue
			}
			if err := m.objects().Delete(ctx, &object); client.IgnoreNotFound(err) != nil {
				return found, fmt.Errorf("delete the %s %s: %w", k.name, object.GetName(), err)
			}
		}
	}
	return found, nil
}

func (m Monitor) removeNamespace(ctx context.Context) (found bool, err error) {
	namespace, err := m.API.CoreV1().Namespaces().Get(ctx, m.Namespace, metav1.GetOptions{})
	switch {
	case err != nil || !m.owns(namespace):
		return false, client.IgnoreNotFound(err)
	case namespace.DeletionTimestamp != nil:
		return true, nil
	default:
		return true, m.API.CoreV1().Namespaces().Delete(ctx, m.Namespace, metav1.DeleteOptions{})
	}
}

func (m Monitor) removeEvents(ctx context.Context) error {
	events := m.API.CoreV1().Events(metav1.NamespaceDefault)
	all, err := events.List(ctx, metav1.ListOptions{FieldSelector: "source=" + controller.Name})
	if err != nil {
		return err
	}
	var failures []error
	for _, event := range all.Items {
		// Those without the mark sum up many others, and are no one monitor's.
		if owner, marked := event.Annotations[controller.OwnerLabel]; owner == m.Namespace || !marked {
			failures = append(failures, events.Delete(ctx, event.Name, metav1.DeleteOptions{}))
		}
	}
	return errors.Join(slices.DeleteFunc(failures, apierrors.IsNotFound)...)
}
