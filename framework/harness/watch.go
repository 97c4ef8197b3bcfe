package harness

import (
	"context"
	"errors"
	"reflect"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/internal/load"
)

// watch records the machine's load, the nodes' changes, and those of the namespace's pods, Services and slices, until
// the scenario ends.
func (e *Env) watch(ctx context.Context) error {
	// A spec's context ends with its body, and the last state is held after that.
	life, stop := context.WithCancel(context.WithoutCancel(ctx))
	e.stopWatching = stop
	if !e.Cluster.Existing() { // whose nodes are other machines
		go load.Watch(life, e.recorder)
	}

	core, discovery := e.api.CoreV1().RESTClient(), e.api.DiscoveryV1().RESTClient()
	synced := []cache.InformerSynced{
		follow(life, e.recorder, core, "nodes", "", func(node *corev1.Node) history.Event {
			return history.Event{Node: new(nodeStatus(node))}
		}),
		follow(life, e.recorder, core, "pods", e.Namespace, func(pod *corev1.Pod) history.Event {
			return history.Event{Pod: new(modelPod(pod))}
		}),
		follow(life, e.recorder, core, "services", e.Namespace, func(service *corev1.Service) history.Event {
			return history.Event{Service: new(modelService(service))}
		}),
		follow(life, e.recorder, discovery, "endpointslices", e.Namespace, func(slice *discoveryv1.EndpointSlice) history.Event {
			return history.Event{Slice: new(sliceStatus(slice))}
		}),
	}
	ctx, cancel := cluster.WithTimeout(ctx, cluster.SetupTimeout)
	defer cancel()
	if !cache.WaitForCacheSync(ctx.Done(), synced...) {
		return errors.Join(errors.New("the watches did not start"), context.Cause(ctx))
	}
	return nil
}

// follow records each change to one kind of object that shows in what describe makes of it.
func follow[T any, Object interface {
	*T
	runtime.Object
}](ctx context.Context, recorder *history.Recorder, client rest.Interface, resource, namespace string, describe func(Object) history.Event) cache.InformerSynced {
	record := func(object any, deleted bool) {
		if missed, ok := object.(cache.DeletedFinalStateUnknown); ok {
			object = missed.Obj
		}
		event := describe(object.(Object))
		event.Kind, event.Deleted = history.Change, deleted
		recorder.AddEvent(event)
	}
	_, informer := cache.NewInformerWithOptions(cache.InformerOptions{
		ListerWatcher: cache.NewListWatchFromClient(client, resource, namespace, fields.Everything()),
		ObjectType:    Object(new(T)),
		Handler: cache.ResourceEventHandlerFuncs{
			AddFunc:    func(object any) { record(object, false) },
			DeleteFunc: func(object any) { record(object, true) },
			UpdateFunc: func(before, after any) {
				was, is := describe(before.(Object)), describe(after.(Object))
				if was.Pod != nil && was.Pod.UID != is.Pod.UID { // replaced under its name while the watch was down
					record(before, true)
				}
				if !reflect.DeepEqual(was, is) {
					record(after, false)
				}
			},
		},
	})
	go informer.RunWithContext(ctx)
	return informer.HasSynced
}
