// Package background fills a cluster with Services that nobody uses, and keeps them changing, so that its proxies work as
// hard as a large cluster's. Their endpoints are closed ports of the resident clients, so they take no pod and lead nowhere.
package background

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netdrill/netdrill/fixtures"
	"github.com/netdrill/netdrill/fixtures/clients"
	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/kube"
)

const (
	// churnEvery is how often one Service's endpoints change. That is enough to keep a proxy syncing as often as it may.
	churnEvery     = 500 * time.Millisecond
	requestsAtOnce = 16
	// Each Service has a target port of its own, as Cilium would count like backends once.
	firstPort = 10_000
	ports     = 50_000
)

// Services are one cluster's background. It is for one goroutine.
type Services struct {
	cluster   *cluster.Cluster
	api       *cluster.API
	namespace string
	// addresses are those of the clients' pods.
	addresses []netip.Addr
	// count is how many are complete, and begun how many may exist.
	count, begun int
	changes      int
	stopChurn    func()
}

// New returns a background that is empty, and has made nothing.
func New(c *cluster.Cluster) *Services { return &Services{cluster: c, stopChurn: func() {}} }

// Grow adds Services until there are so many, and returns once every node has them. They churn from then on, until ctx ends.
func (s *Services) Grow(ctx context.Context, count int) error {
	s.Pause()
	if err := s.prepare(ctx); err != nil {
		return err
	}
	s.begun = max(s.begun, count)
	// Each address takes the API server longer than the last. Proxies that saw the Services meanwhile would sync all that time.
	for _, step := range []func(context.Context, int) error{s.createHidden, s.reveal} {
		if err := each(ctx, s.count, count, step); err != nil {
			return err
		}
	}
	s.count = s.begun
	if err := s.awaitProgrammed(ctx); err != nil {
		return err
	}
	s.Churn(ctx)
	return nil
}

func (s *Services) prepare(ctx context.Context) (err error) {
	s.api, err = s.cluster.API()
	if err != nil {
		return err
	}
	pods, err := s.cluster.ReadyPods(ctx, s.cluster.ClientNamespace, clients.PodSelector)
	if err != nil || len(pods) == 0 {
		return errors.Join(errors.New("no client's pod is known to be ready"), err)
	}
	s.addresses = nil
	for _, pod := range pods {
		s.addresses = append(s.addresses, s.cluster.MainFamily().First(cluster.PodAddresses(&pod)...))
	}
	if s.namespace != "" {
		return nil
	}
	namespace, err := s.api.CoreV1().Namespaces().Create(ctx, kube.NewNamespace(s.cluster, "background"), metav1.CreateOptions{})
	if err == nil {
		s.namespace = namespace.Name
	}
	return err
}

func name(index int) string { return fmt.Sprint("background-", index) }

func (s *Services) createHidden(ctx context.Context, index int) error {
	service := fixtures.ListedService(name(index))
	fixtures.Labelled(kube.ProxyNameLabel, "none")(service)
	return s.createService(ctx, service, s.slice(index, true))
}

func (s *Services) reveal(ctx context.Context, index int) error {
	patch := fmt.Appendf(nil, `{"metadata": {"labels": {%q: null}}}`, kube.ProxyNameLabel)
	_, err := s.api.CoreV1().Services(s.namespace).Patch(ctx, name(index), types.MergePatchType, patch, metav1.PatchOptions{})
	return err
}

// createService has the slice come first, so that a proxy has the Service to program only once.
func (s *Services) createService(ctx context.Context, service *corev1.Service, slice *discoveryv1.EndpointSlice) error {
	if _, err := s.api.DiscoveryV1().EndpointSlices(s.namespace).Create(ctx, slice, metav1.CreateOptions{}); client.IgnoreAlreadyExists(err) != nil {
		return err
	}
	_, err := s.api.CoreV1().Services(s.namespace).Create(ctx, service, metav1.CreateOptions{})
	return client.IgnoreAlreadyExists(err)
}

// slice lists two endpoints, of which the second may be unready.
func (s *Services) slice(index int, bothReady bool) *discoveryv1.EndpointSlice {
	n := len(s.addresses)
	slice := fixtures.Slice(name(index), int32(firstPort+index%ports), s.addresses[index%n], s.addresses[(index+1)%n])
	slice.Endpoints[1].Conditions.Ready = &bothReady
	return slice
}

// Churn changes the Services in turn, until Pause is called or ctx ends.
func (s *Services) Churn(ctx context.Context) {
	s.Pause()
	if s.count == 0 {
		return
	}
	ctx, cancel := context.WithCancel(ctx)
	var churning sync.WaitGroup
	churning.Go(func() {
		wait.NonSlidingUntilWithContext(ctx, func(ctx context.Context) {
			// Each loses an endpoint, and gets it back at the next change.
			slice := s.slice(s.changes/2%s.count, s.changes%2 == 1)
			if _, err := s.api.DiscoveryV1().EndpointSlices(s.namespace).Update(ctx, slice, metav1.UpdateOptions{}); err == nil {
				s.changes++ // a scenario may rightly have broken the API
			}
		}, churnEvery)
	})
	s.stopChurn = func() {
		cancel()
		churning.Wait()
	}
}

// Pause stops the churn.
func (s *Services) Pause() { s.stopChurn() }

// Remove deletes them all, side by side, which the namespace controller would do one at a time.
func (s *Services) Remove(ctx context.Context) error {
	s.Pause()
	if s.namespace == "" {
		return nil
	}
	err := each(ctx, 0, s.begun, func(ctx context.Context, index int) error {
		return errors.Join(
			client.IgnoreNotFound(s.api.CoreV1().Services(s.namespace).Delete(ctx, name(index), metav1.DeleteOptions{})),
			client.IgnoreNotFound(s.api.DiscoveryV1().EndpointSlices(s.namespace).Delete(ctx, name(index), metav1.DeleteOptions{})))
	})
	if err != nil {
		return fmt.Errorf("%w; what is left is in the namespace %s", err, s.namespace)
	}
	return kube.ClearNamespace(ctx, s.api, s.namespace)
}

// Empty reports whether it has made nothing.
func (s *Services) Empty() bool { return s.namespace == "" }

func each(ctx context.Context, from, until int, do func(context.Context, int) error) error {
	work, workCtx := errgroup.WithContext(ctx)
	work.SetLimit(requestsAtOnce)
	for index := from; index < until && workCtx.Err() == nil; index++ {
		work.Go(func() error { return do(workCtx, index) })
	}
	return errors.Join(work.Wait(), context.Cause(ctx))
}
