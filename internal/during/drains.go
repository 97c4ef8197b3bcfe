package during

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/netdrill/netdrill/framework/drill"
	"github.com/netdrill/netdrill/framework/history"
)

// drains follows which nodes are drained. A cordon alone is not enough, as the node's pods still depend on it.
type drains struct {
	drill *drill.Drill
	// looked is when the last look began.
	looked time.Time
	// evicting has the pods that each cordoned node had when that was first seen.
	evicting map[string]sets.Set[types.UID]

	mu    sync.Mutex
	since map[string]time.Time
	ended []history.Drained
}

func newDrains(d *drill.Drill) *drains {
	return &drains{drill: d, looked: history.Now(), evicting: map[string]sets.Set[types.UID]{}, since: map[string]time.Time{}}
}

func (d *drains) look(ctx context.Context) error {
	// A drain that is seen now ended since the last look. After a look that failed, that could excuse too much.
	now := history.Now()
	from := later(d.looked, now.Add(-2*lookEvery))
	d.looked = now
	cordoned, err := d.nodes(ctx, "spec.unschedulable=true")
	if err != nil {
		return err
	}
	maps.DeleteFunc(d.evicting, func(node string, _ sets.Set[types.UID]) bool { return !slices.Contains(cordoned, node) })
	for _, node := range cordoned {
		if err := d.lookAtCordoned(ctx, node, from); err != nil {
			return err
		}
	}
	for _, node := range d.current() {
		if slices.Contains(cordoned, node) {
			continue
		}
		// One that has been deleted stays drained.
		open, err := d.nodes(ctx, "spec.unschedulable=false,metadata.name="+node)
		if err != nil {
			return err
		}
		if len(open) > 0 {
			d.reopen(node, now)
		}
	}
	return nil
}

func (d *drains) nodes(ctx context.Context, selector string) (names []string, err error) {
	nodes, err := d.drill.API.CoreV1().Nodes().List(ctx, metav1.ListOptions{FieldSelector: selector, ResourceVersion: "0"})
	for _, node := range nodes.Items {
		names = append(names, node.Name)
	}
	return names, err
}

func (d *drains) lookAtCordoned(ctx context.Context, node string, from time.Time) error {
	if d.has(node) {
		return nil
	}
	pods, err := d.drill.API.CoreV1().Pods("").List(ctx, metav1.ListOptions{FieldSelector: "spec.nodeName=" + node, ResourceVersion: "0"})
	if err != nil {
		return err
	}
	// A pod that tolerates the cordon may come straight back, and no drain waits for its successor.
	if d.evicting[node] == nil {
		d.evicting[node] = sets.New[types.UID]()
		for _, pod := range pods.Items {
			d.evicting[node].Insert(pod.UID)
		}
	}
	if slices.ContainsFunc(pods.Items, func(pod corev1.Pod) bool { return d.evicting[node].Has(pod.UID) && awaitsEviction(pod) }) {
		return nil
	}
	d.drill.Act(node + " is drained")
	d.mu.Lock()
	defer d.mu.Unlock()
	d.since[node] = from
	return nil
}

// awaitsEviction is false of the pods that a drain leaves.
func awaitsEviction(pod corev1.Pod) bool {
	daemon := slices.ContainsFunc(pod.OwnerReferences, func(owner metav1.OwnerReference) bool { return owner.Kind == "DaemonSet" })
	_, static := pod.Annotations[corev1.MirrorPodAnnotationKey]
	finished := pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
	return !daemon && !static && !finished
}

func (d *drains) reopen(node string, at time.Time) {
	d.drill.Act(node + " takes pods again")
	d.mu.Lock()
	defer d.mu.Unlock()
	d.ended = append(d.ended, history.Drained{Node: node, Period: history.Period{From: d.since[node], Until: at}})
	delete(d.since, node)
}

func (d *drains) has(node string) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	_, drained := d.since[node]
	return drained
}

func (d *drains) current() []string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Sorted(maps.Keys(d.since))
}

// periods returns all the drains, with those that go on ending now.
func (d *drains) periods() []history.Drained {
	d.mu.Lock()
	defer d.mu.Unlock()
	all := slices.Clone(d.ended)
	for _, node := range slices.Sorted(maps.Keys(d.since)) {
		all = append(all, history.Drained{Node: node, Period: history.Period{From: d.since[node], Until: history.Now()}})
	}
	return all
}
