package replay

import (
	"context"
	"fmt"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/internal/script"
)

// revisionAnnotation tells the pods of one template from those of another.
const revisionAnnotation = "netdrill.test/revision"

func (p *play) applyWorkload(ctx context.Context, w script.Workload) error {
	namespace, err := p.namespace(ctx, w.Name.Namespace)
	if err != nil {
		return err
	}
	_, exists := p.world.Workloads[w.Name]
	w = p.world.Revised(w)
	w.Template = *w.Template.DeepCopy()
	w.Template.Annotations = labels.Merge(w.Template.Annotations, labels.Set{revisionAnnotation: strconv.Itoa(w.Revision)})
	if err := p.equip(&w.Template.Spec, design{w.Name, w.Revision}, w.Ports); err != nil {
		return err
	}
	if exists {
		p.reapplied = true
		return p.objects.Update(ctx, workloadObject(namespace, w))
	}
	return p.objects.Create(ctx, workloadObject(namespace, w))
}

func workloadObject(namespace string, w script.Workload) client.Object {
	meta := metav1.ObjectMeta{Name: w.Name.Name, Namespace: namespace}
	replicas := new(int32(w.Replicas))
	switch w.Kind {
	case script.Deployment:
		return &appsv1.Deployment{ObjectMeta: meta, Spec: appsv1.DeploymentSpec{
			Replicas: replicas, Selector: &w.Selector, Template: w.Template, Strategy: w.DeploymentStrategy,
		}}
	case script.StatefulSet: // in order, a pod that the script keeps unready would keep the rest from starting
		return &appsv1.StatefulSet{ObjectMeta: meta, Spec: appsv1.StatefulSetSpec{
			Replicas: replicas, Selector: &w.Selector, Template: w.Template, ServiceName: w.ServiceName, PodManagementPolicy: appsv1.ParallelPodManagement,
		}}
	case script.DaemonSet:
		return &appsv1.DaemonSet{ObjectMeta: meta, Spec: appsv1.DaemonSetSpec{Selector: &w.Selector, Template: w.Template, UpdateStrategy: w.DaemonSetStrategy}}
	case script.ReplicaSet:
		return &appsv1.ReplicaSet{ObjectMeta: meta, Spec: appsv1.ReplicaSetSpec{Replicas: replicas, Selector: &w.Selector, Template: w.Template}}
	case script.ReplicationController:
		return &corev1.ReplicationController{ObjectMeta: meta, Spec: corev1.ReplicationControllerSpec{Replicas: replicas, Selector: w.Selector.MatchLabels, Template: &w.Template}}
	default:
		meta.Labels = w.Template.Labels
		meta.Annotations = w.Template.Annotations
		return &corev1.Pod{ObjectMeta: meta, Spec: w.Template.Spec}
	}
}

// deleteWorkload waits until its pods have gone, but for those that a fault keeps.
func (p *play) deleteWorkload(ctx context.Context, name script.Ref) error {
	object := workloadObject(p.namespaces[name.Namespace], p.world.Workloads[name])
	if err := p.objects.Delete(ctx, object, client.PropagationPolicy(metav1.DeletePropagationBackground)); err != nil {
		return err
	}
	for _, member := range p.world.Members(name) {
		delete(p.pods, member)
	}
	return cluster.Await(ctx, "its pods to go", func(ctx context.Context) error {
		pods, err := p.workloadPods(ctx)
		for _, pod := range pods[name] {
			if !p.broken(pod.Spec.NodeName) {
				return fmt.Errorf("%s is still there", pod.Name)
			}
		}
		return err
	})
}

// workloadPods returns the pods that were made for each workload.
func (p *play) workloadPods(ctx context.Context) (map[script.Ref][]*corev1.Pod, error) {
	pods := map[script.Ref][]*corev1.Pod{}
	for alias, namespace := range p.namespaces {
		listed, err := p.api.CoreV1().Pods(namespace).List(ctx, metav1.ListOptions{LabelSelector: script.GroupLabel})
		if err != nil {
			return nil, err
		}
		for _, pod := range listed.Items {
			group := script.Ref{Namespace: alias, Name: pod.Labels[script.GroupLabel]}
			pods[group] = append(pods[group], &pod)
		}
	}
	return pods, nil
}
