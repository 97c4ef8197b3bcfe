package controller

import (
	"cmp"
	"context"
	"errors"
	"net/netip"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	coreinformers "k8s.io/client-go/informers/core/v1"
	"k8s.io/client-go/kubernetes"
	corelisters "k8s.io/client-go/listers/core/v1"
	"k8s.io/client-go/tools/cache"

	"github.com/netdrill/netdrill/framework/model"
)

// view is the nodes and the monitor's own pods, kept up to date by two watches. Reading it costs no request.
type view struct {
	nodes corelisters.NodeLister
	pods  corelisters.PodNamespaceLister
}

func watchCluster(ctx context.Context, client kubernetes.Interface, namespace string) (view, error) {
	nodes := coreinformers.NewNodeInformer(client, 0, nil)
	pods := coreinformers.NewFilteredPodInformer(client, namespace, 0, nil, func(options *metav1.ListOptions) {
		options.LabelSelector = labels.Set{OwnerLabel: namespace}.String()
	})
	if err := errors.Join(nodes.SetTransform(trim), pods.SetTransform(trim)); err != nil {
		return view{}, err
	}
	go nodes.RunWithContext(ctx)
	go pods.RunWithContext(ctx)
	if !cache.WaitForCacheSync(ctx.Done(), nodes.HasSynced, pods.HasSynced) {
		return view{}, ctx.Err()
	}
	return view{corelisters.NewNodeLister(nodes.GetIndexer()), corelisters.NewPodLister(pods.GetIndexer()).Pods(namespace)}, nil
}

// trim drops the bulk of an object, which the controller never reads.
func trim(object any) (any, error) {
	switch object := object.(type) {
	case *corev1.Node:
		object.ManagedFields = nil
		object.Annotations = nil
		object.Status = corev1.NodeStatus{Conditions: object.Status.Conditions}
	case *corev1.Pod:
		object.ManagedFields = nil
		object.Annotations = nil
		object.Spec = corev1.PodSpec{NodeName: object.Spec.NodeName, HostNetwork: object.Spec.HostNetwork}
	}
	return object, nil
}

// live returns a component's pods that have been neither told to go nor seen to end.
func (v view) live(component string) []*corev1.Pod {
	pods, _ := v.pods.List(labels.SelectorFromSet(labels.Set{ComponentLabel: component})) // a cache's list cannot fail
	return slices.DeleteFunc(pods, func(pod *corev1.Pod) bool {
		return pod.DeletionTimestamp != nil || pod.Status.Phase == corev1.PodFailed || pod.Status.Phase == corev1.PodSucceeded
	})
}

// backends returns those that a Service can be moved to, by slot.
func (v view) backends() model.Pods {
	var usable model.Pods
	for _, pod := range v.live(BackendComponent) {
		node, err := v.nodes.Get(pod.Spec.NodeName)
		if backend := describePod(pod); err == nil && backend.Ready && backend.MainAddress().IsValid() && readiness(node).Status == corev1.ConditionTrue {
			usable = append(usable, backend)
		}
	}
	slices.SortFunc(usable, func(a, b model.Pod) int { return cmp.Compare(a.Labels[SlotLabel], b.Labels[SlotLabel]) })
	return usable
}

// undisturbed reports whether a backend has served without a break since it was chosen, as far as the API shows.
func (v view) undisturbed(chosen model.Pod) bool {
	inSlot := v.backends().Where(func(pod model.Pod) bool { return pod.Labels[SlotLabel] == chosen.Labels[SlotLabel] })
	return len(inSlot) == 1 && inSlot[0].UID == chosen.UID && inSlot[0].Restarts == chosen.Restarts
}

// describePod stands in for kube.Pod, which would bring most of the framework into the controller's image.
func describePod(pod *corev1.Pod) model.Pod {
	var addresses []netip.Addr
	for _, podIP := range pod.Status.PodIPs {
		addresses = append(addresses, model.ParseAddresses(podIP.IP)...)
	}
	described := model.Pod{
		Name: pod.Name, UID: string(pod.UID), Node: pod.Spec.NodeName, Labels: pod.Labels, HostNetwork: pod.Spec.HostNetwork,
		Address: model.IPv4.First(addresses...), IPv6: model.IPv6.First(addresses...),
	}
	for _, condition := range pod.Status.Conditions {
		described.Ready = described.Ready || condition.Type == corev1.PodReady && condition.Status == corev1.ConditionTrue
	}
	for _, container := range pod.Status.ContainerStatuses {
		described.Restarts += int(container.RestartCount)
	}
	return described
}
