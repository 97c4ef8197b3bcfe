package kind

import (
	"context"
	"errors"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netdrill/netdrill/framework/cluster"
)

// changeCNI does what `helm upgrade` and `kubectl rollout restart` would, as a CNI reads its settings only when it starts. It
// replaces the DaemonSets' pods itself, so that it can do the rest of a node's work beside that.
func (m move) changeCNI(ctx context.Context) error {
	api, err := m.cluster.API()
	if err != nil {
		return err
	}
	old, noOld := cniObjects(ctx, m.cluster, m.from)
	objects, noNew := cniObjects(ctx, m.cluster, m.to)
	if err := errors.Join(noOld, noNew); err != nil {
		return err
	}
	m.watch.Act("applying the new objects of " + m.to.Profile.CNI.Name)
	held := withoutRollingUpdates(objects)
	if err := applyCNI(ctx, api, m.to.Profile.CNI, held); err != nil {
		return err
	}
	if err := m.beginRetiringKubeProxy(ctx); err != nil {
		return err
	}
	for _, deployment := range ofKind(held, "Deployment") {
		if err := m.kubectl(ctx, "--namespace", deployment.GetNamespace(), "rollout", "restart", "deployment", deployment.GetName()); err != nil {
			return err
		}
	}
	err = m.nodeByNode(ctx, func(ctx context.Context, node cluster.Node) error {
		return m.withoutKubeProxy(ctx, node, func() error {
			for _, set := range ofKind(held, "DaemonSet") {
				m.watch.Act(fmt.Sprintf("replacing %s on %s", set.GetName(), node))
				if err := replacePod(ctx, api, set.GetNamespace(), set.GetName(), node); err != nil {
					return err
				}
			}
			return nil
		})
	})
	if err != nil {
		return err
	}
	return errors.Join(applyCNI(ctx, api, m.to.Profile.CNI, objects), m.removeDropped(ctx, api, old, objects), m.finishRetiringKubeProxy(ctx))
}

func ofKind(objects []*unstructured.Unstructured, kind string) []*unstructured.Unstructured {
	return slices.DeleteFunc(slices.Clone(objects), func(object *unstructured.Unstructured) bool { return object.GetKind() != kind })
}

func withoutRollingUpdates(objects []*unstructured.Unstructured) (copies []*unstructured.Unstructured) {
	for _, object := range objects {
		object = object.DeepCopy()
		if spec, has := object.Object["spec"].(map[string]any); has && object.GetKind() == "DaemonSet" {
			spec["updateStrategy"] = map[string]any{"type": string(appsv1.OnDeleteDaemonSetStrategyType)}
		}
		copies = append(copies, object)
	}
	return copies
}

// removeDropped deletes the old objects that are not among the new ones, which have been applied.
func (m move) removeDropped(ctx context.Context, api *cluster.API, old, current []*unstructured.Unstructured) error {
	for _, object := range old {
		if object.GetNamespace() == "" {
			object.SetNamespace(m.from.Profile.CNI.TargetNamespace()) // which a kind without namespaces ignores
		}
		stays := slices.ContainsFunc(current, func(other *unstructured.Unstructured) bool {
			return other.GetKind() == object.GetKind() && other.GetName() == object.GetName() &&
				(other.GetNamespace() == "" || other.GetNamespace() == object.GetNamespace())
		})
		if stays {
			continue
		}
		if err := api.Resources().GetControllerRuntimeClient().Delete(ctx, object); client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	return nil
}

// podsOf returns a DaemonSet's on a node, once its controller has seen the DaemonSet as that now is.
func podsOf(ctx context.Context, api *cluster.API, namespace, name string, node cluster.Node) ([]corev1.Pod, error) {
	set, err := api.AppsV1().DaemonSets(namespace).Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return nil, err
	}
	if set.Status.ObservedGeneration < set.Generation {
		return nil, errors.New("its controller has not seen the change")
	}
	pods, err := api.CoreV1().Pods(namespace).List(ctx, metav1.ListOptions{
		LabelSelector: metav1.FormatLabelSelector(set.Spec.Selector), FieldSelector: "spec.nodeName=" + node.Name,
	})
	return pods.Items, err
}

// replacePod deletes a DaemonSet's pod on a node, if it has one there, and waits until the next is ready.
func replacePod(ctx context.Context, api *cluster.API, namespace, name string, node cluster.Node) error {
	var old []corev1.Pod
	err := cluster.Await(ctx, name, func(ctx context.Context) (err error) {
		old, err = podsOf(ctx, api, namespace, name, node)
		return err
	})
	if err != nil || len(old) == 0 {
		return err
	}
	if err := api.CoreV1().Pods(namespace).Delete(ctx, old[0].Name, metav1.DeleteOptions{}); err != nil {
		return err
	}
	return cluster.AwaitUpTo(ctx, firstStartTimeout, "the new pod of "+name, func(ctx context.Context) error {
		pods, err := podsOf(ctx, api, namespace, name, node)
		switch {
		case err != nil:
			return err
		case len(pods) != 1 || pods[0].UID == old[0].UID:
			return errors.New("it has not been made")
		case !cluster.PodReady(&pods[0]):
			return errors.New(cluster.WhyNotReady(&pods[0]))
		default:
			return nil
		}
	})
}
