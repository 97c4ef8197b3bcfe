package monitor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/kube"
	"github.com/netdrill/netdrill/internal/base/manifest"
	"github.com/netdrill/netdrill/internal/monitor/controller"
	"github.com/netdrill/netdrill/internal/monitor/health"
)

const controllerDeployment = "netdrill-controller"

// Monitor is the one in a namespace of a cluster, whether or not it is installed.
type Monitor struct {
	API       *cluster.API
	Namespace string
}

func (m Monitor) objects() client.Client { return m.API.Resources().GetControllerRuntimeClient() }

func (m Monitor) owned() labels.Set { return labels.Set{controller.OwnerLabel: m.Namespace} }

// Apply creates or updates a release's objects, and removes those of an earlier one that it lacks.
func (m Monitor) Apply(ctx context.Context, release Release) error {
	if err := m.checkWatched(ctx, release.Settings); err != nil {
		return err
	}
	objects := release.Objects
	namespace, err := m.API.CoreV1().Namespaces().Get(ctx, m.Namespace, metav1.GetOptions{})
	switch {
	case apierrors.IsNotFound(err), err == nil && m.owns(namespace):
		objects = slices.Insert(slices.Clone(objects), 0, release.Namespace)
	case err != nil:
		return err
	}
	for _, object := range objects {
		if err := manifest.Apply(ctx, m.objects(), object.DeepCopy(), m.Namespace); err != nil {
			return err
		}
	}
	_, err = m.remove(ctx, chartKinds, func(found unstructured.Unstructured) bool {
		return !slices.ContainsFunc(objects, func(wanted *unstructured.Unstructured) bool {
			return wanted.GetKind() == found.GetKind() && client.ObjectKeyFromObject(wanted) == client.ObjectKeyFromObject(&found)
		})
	})
	return err
}

func (m Monitor) owns(namespace *corev1.Namespace) bool {
	return namespace.Labels[controller.OwnerLabel] == m.Namespace
}

// checkWatched finds a misspelt Service before anything is made.
func (m Monitor) checkWatched(ctx context.Context, settings controller.Settings) error {
	_, statuses := controller.FindWatched(ctx, m.API, settings.Watch)
	for _, status := range statuses {
		if status.Problem != "" {
			return fmt.Errorf("cannot watch %s: %s", status.Service, status.Problem)
		}
	}
	return nil
}

// AwaitFirstRound returns the status once the controller that was applied has played a round. It gives up at once if the
// API refuses the monitor's pods, or if the controller cannot start.
func (m Monitor) AwaitFirstRound(ctx context.Context, settings controller.Settings) (status health.Status, err error) {
	refusals := kube.NewRefusals(m.API, m.Namespace)
	// A controller may wait for an interval before its first round.
	err = cluster.AwaitUpTo(ctx, cluster.SetupTimeout+2*settings.Interval.Duration, "the first round", func(ctx context.Context) (err error) {
		if err := cmp.Or(refusals.Lasting(ctx), m.whyControllerCannotStart(ctx)); err != nil {
			return cluster.Hopeless(err)
		}
		if err := m.controllerIsCurrent(ctx); err != nil {
			return err
		}
		status, err = m.Status(ctx)
		if err == nil && status.Rounds == 0 {
			return errors.New("it is under way")
		}
		return err
	})
	return status, err
}

func (m Monitor) whyControllerCannotStart(ctx context.Context) error {
	pods, _ := m.controllerPods(ctx) // an error shows in the next request too
	if i := slices.IndexFunc(pods, kube.CannotStart); i >= 0 {
		return fmt.Errorf("%s cannot run %s: %s", pods[i].Spec.NodeName, pods[i].Spec.Containers[0].Image, kube.WhyNotStarted(pods[i]))
	}
	return nil
}

func (m Monitor) controllerIsCurrent(ctx context.Context) error {
	deployment, err := m.API.AppsV1().Deployments(m.Namespace).Get(ctx, controllerDeployment, metav1.GetOptions{})
	if err != nil {
		return err
	}
	if status := deployment.Status; status.ObservedGeneration < deployment.Generation || status.UpdatedReplicas < status.Replicas {
		return errors.New("the controller is being replaced")
	}
	return nil
}

func (m Monitor) controllerPods(ctx context.Context) ([]corev1.Pod, error) {
	selector := labels.Merge(m.owned(), labels.Set{controller.ComponentLabel: controller.ControllerComponent})
	pods, err := m.API.CoreV1().Pods(m.Namespace).List(ctx, metav1.ListOptions{LabelSelector: selector.String()})
	if err != nil {
		return nil, err
	}
	return pods.Items, nil
}
