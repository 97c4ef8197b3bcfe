// Package kube records in a history what changes in the API, in the model's terms.
package kube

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
	"github.com/netdrill/netdrill/framework/drill/load"
	"github.com/netdrill/netdrill/framework/history"
)

// Watcher records changes until it is stopped. Each of its methods returns once what is already there is recorded.
type Watcher struct {
	api      *cluster.API
	recorder *history.Recorder
	life     context.Context //nolint:containedctx // watches that start later must end with the first
	stop     context.CancelFunc
}

// New returns a watcher that outlives ctx.
func New(ctx context.Context, api *cluster.API, recorder *history.Recorder) *Watcher {
	life, stop := context.WithCancel(context.WithoutCancel(ctx))
	return &Watcher{api, recorder, life, stop}
}

// Stop ends all its watches.
func (w *Watcher) Stop() { w.stop() }

// Load records when this machine has no processor to spare.
func (w *Watcher) Load() { go load.Watch(w.life, w.recorder) }

// Nodes records the nodes' changes.
func (w *Watcher) Nodes(ctx context.Context) error {
	return started(ctx, follow(w.life, w.recorder, w.api.CoreV1().RESTClient(), "nodes", "", func(node *corev1.Node) history.Event {
		return history.Event{Node: new(nodeStatus(node))}
	}))
}

// Services records those of a namespace's Services.
func (w *Watcher) Services(ctx context.Context, namespace string) error {
	return started(ctx, follow(w.life, w.recorder, w.api.CoreV1().RESTClient(), "services", namespace, func(service *corev1.Service) history.Event {
		return history.Event{Service: new(Service(service))}
	}))
}

// Backends records those of a namespace's pods and slices. qualifier is what the model has as their namespace.
func (w *Watcher) Backends(ctx context.Context, namespace, qualifier string) error {
	return started(ctx,
		follow(w.life, w.recorder, w.api.CoreV1().RESTClient(), "pods", namespace, func(pod *corev1.Pod) history.Event {
			converted := Pod(pod)
			converted.Namespace = qualifier
			return history.Event{Pod: &converted}
		}),
		follow(w.life, w.recorder, w.api.DiscoveryV1().RESTClient(), "endpointslices", namespace, func(slice *discoveryv1.EndpointSlice) history.Event {
			return history.Event{Slice: new(sliceStatus(slice, qualifier))}
		}),
	)
}

func started(ctx context.Context, watches ...cache.InformerSynced) error {
	ctx, cancel := cluster.WithTimeout(ctx, cluster.SetupTimeout)
	defer cancel()
	if !cache.WaitForCacheSync(ctx.Done(), watches...) {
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
