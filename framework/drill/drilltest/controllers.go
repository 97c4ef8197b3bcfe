package drilltest

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	k8stesting "k8s.io/client-go/testing"
)

// addControllers does the least of what Kubernetes would: Services get addresses, and Deployments get ready pods.
func (c *Cluster) addControllers() {
	store := k8stesting.ObjectReaction(c.Clientset.Tracker())
	c.Clientset.PrependReactor("create", "services", func(action k8stesting.Action) (bool, runtime.Object, error) {
		spec := &action.(k8stesting.CreateAction).GetObject().(*corev1.Service).Spec
		spec.ClusterIP = cmp.Or(spec.ClusterIP, fmt.Sprint("10.96.0.", c.next()))
		spec.ClusterIPs = []string{spec.ClusterIP}
		spec.IPFamilies = []corev1.IPFamily{corev1.IPv4Protocol}
		return store(action)
	})
	for _, verb := range []string{"create", "patch"} {
		c.Clientset.PrependReactor(verb, "deployments", func(action k8stesting.Action) (bool, runtime.Object, error) {
			_, object, err := store(action)
			if err != nil {
				return true, nil, err
			}
			return true, object, c.scale(action.GetNamespace(), object.(*appsv1.Deployment))
		})
	}
}

func (c *Cluster) scale(namespace string, deployment *appsv1.Deployment) error {
	labels := deployment.Spec.Template.Labels
	pods := slices.DeleteFunc(c.objects().pods, func(pod corev1.Pod) bool { return pod.Namespace != namespace || !maps.Equal(pod.Labels, labels) })
	wanted := int(*deployment.Spec.Replicas)
	var failures []error
	for i := len(pods); i < wanted; i++ {
		failures = append(failures, c.Clientset.Tracker().Add(c.newPod(namespace, c.Nodes[i%len(c.Nodes)].Name, labels)))
	}
	for _, pod := range pods[min(wanted, len(pods)):] {
		failures = append(failures, c.Clientset.Tracker().Delete(corev1.SchemeGroupVersion.WithResource("pods"), namespace, pod.Name))
	}
	return errors.Join(failures...)
}

func (c *Cluster) newPod(namespace, node string, labels map[string]string) *corev1.Pod {
	number := c.next()
	name := fmt.Sprintf("%s-%02d", labels["app"], number)
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name, UID: types.UID(name), Labels: labels},
		Spec:       corev1.PodSpec{NodeName: node},
		Status: corev1.PodStatus{
			PodIPs:     []corev1.PodIP{{IP: fmt.Sprint("10.244.0.", number)}},
			Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}},
		},
	}
}

func (c *Cluster) next() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.made++
	return c.made
}

// objects are what a proxy routes by.
type objects struct {
	services []corev1.Service
	pods     []corev1.Pod
}

func (c *Cluster) objects() objects {
	pods := list[*corev1.PodList](c, "pods", "Pod").Items
	slices.SortFunc(pods, func(a, b corev1.Pod) int { return cmp.Compare(a.Name, b.Name) })
	return objects{services: list[*corev1.ServiceList](c, "services", "Service").Items, pods: pods}
}

// list goes past the clientset, which is locked while a controller works.
func list[List runtime.Object](c *Cluster, resource, kind string) List {
	core := corev1.SchemeGroupVersion
	found, err := c.Clientset.Tracker().List(core.WithResource(resource), core.WithKind(kind), metav1.NamespaceAll)
	if err != nil {
		panic(err) // only for a kind that does not exist
	}
	return found.(List)
}
