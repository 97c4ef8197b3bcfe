package kube

import (
	"context"
	"errors"
	"reflect"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/history"
)

// Watcher records changes in a history until it is stopped. Each of its methods returns once what is already there is
// recorded.
type Watcher struct {
	api      *cluster.API
	recorder *history.Recorder
	life     context.Context //nolint:containedctx // watches that start later must end with the first
	stop     context.CancelFunc
}

// NewWatcher returns a watcher that outlives ctx.
func NewWatcher(ctx context.Context, api *cluster.API, recorder *history.Recorder) *Watcher {
	life, stop := context.WithCancel(context.WithoutCancel(ctx))
	return &Watcher{api: api, recorder: recorder, life: life, stop: stop}
}

// Stop ends all its watches.
func (w *Watcher) Stop() { w.stop() }

// Nodes records the nodes' changes.
func (w *Watcher) Nodes(ctx context.Context) error {
	return awaitStart(ctx, follow(w, w.api.CoreV1().Nodes(), func(node *corev1.Node) history.Event {
		return history.Event{Node: new(nodeStatus(node))}
	}))
}

// Services records the changes of a namespace's Services.
func (w *Watcher) Services(ctx context.Context, namespace string) error {
	return awaitStart(ctx, follow(w, w.api.CoreV1().Services(namespace), func(service *corev1.Service) history.Event {
		return history.Event{Service: new(Service(service))}
	}))
}

// Backends records the changes of a namespace's pods and slices. qualifier is what the model has as their namespace.
func (w *Watcher) Backends(ctx context.Context, namespace, qualifier string) error {
	return awaitStart(ctx,
		follow(w, w.api.CoreV1().Pods(namespace), func(pod *corev1.Pod) history.Event {
			converted := Pod(pod)
			converted.Namespace = qualifier
			return history.Event{Pod: &converted}
		}),
		follow(w, w.api.DiscoveryV1().EndpointSlices(namespace), func(slice *discoveryv1.EndpointSlice) history.Event {
			return history.Event{Slice: new(sliceStatus(slice, qualifier))}
		}),
	)
}

func awaitStart(ctx context.Context, watches ...cache.InformerSynced) error {
	ctx, cancel := cluster.WithTimeout(ctx, cluster.SetupTimeout)
	defer cancel()
	if !cache.WaitForCacheSync(ctx.Done(), watches...) {
		return errors.Join(errors.New("the watches did not start"), context.Cause(ctx))
	}
	return nil
}

// collection is the typed client of one kind of object.
type collection[List runtime.Object] interface {
	List(context.Context, metav1.ListOptions) (List, error)
	Watch(context.Context, metav1.ListOptions) (watch.Interface, error)
}

// follow records each change to a collection's objects that shows in what describe makes of them.
func follow[T any, Object interface {
	*T
	runtime.Object
}, List runtime.Object](w *Watcher, objects collection[List], describe func(Object) history.Event) cache.InformerSynced {
	record := func(object any, deleted bool) {
		if missed, ok := object.(cache.DeletedFinalStateUnknown); ok {
			object = missed.Obj
		}
		event := describe(object.(Object))
		event.Kind = history.Change
		event.Deleted = deleted
		w.recorder.AddEvent(event)
	}
	source := &cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			return objects.List(ctx, options)
		},
		WatchFuncWithContext: objects.Watch,
	}
	_, informer := cache.NewInformerWithOptions(cache.InformerOptions{
		ListerWatcher: cache.ToListWatcherWithWatchListSemantics(source, w.api.Interface),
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
	go informer.RunWithContext(w.life)
	return informer.HasSynced
}
