// Package controller is the part of the monitor that runs in a cluster. Of its replicas, the one that leads moves the canary,
// orders the agents to probe it, and serves what that shows.
package controller

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/leaderelection"
	"k8s.io/client-go/tools/leaderelection/resourcelock"

	"github.com/netdrill/netdrill/internal/monitor/health"
)

// A replica takes over within leaseDuration of the leader's death, and within leaseRetry of its orderly end.
const (
	leaseDuration = 30 * time.Second
	leaseRenewal  = 20 * time.Second
	leaseRetry    = 4 * time.Second
)

const (
	requestTimeout = 10 * time.Second
	// requestsPerSecond lets a round's few requests, and one for each watched Service, go without waiting.
	requestsPerSecond = 50
)

// Config is what a replica is started with.
type Config struct {
	Settings  Settings
	API       *rest.Config
	Namespace string
	// Pod is the replica's own name.
	Pod      string
	Listener net.Listener
}

type controller struct {
	Config

	client   kubernetes.Interface
	api      *apiObserver
	registry *prometheus.Registry
	totals   *health.Totals
	// tracker is nil unless this replica leads.
	tracker atomic.Pointer[health.Tracker]
}

// Run serves, and leads whenever it can, until ctx ends.
func Run(ctx context.Context, config Config) error {
	if err := config.Settings.Check(); err != nil {
		return err
	}
	c := &controller{Config: config, registry: prometheus.NewRegistry()}
	c.registry.MustRegister(collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}), collectors.NewGoCollector())
	c.totals = health.NewTotals(c.registry)
	c.api = newAPIObserver(c.registry)

	api := rest.CopyConfig(config.API)
	api.QPS = requestsPerSecond
	api.Burst = requestsPerSecond
	api.Wrap(c.api.wrap)
	var err error
	c.client, err = kubernetes.NewForConfig(api)
	if err != nil {
		return err
	}

	work, ctx := errgroup.WithContext(ctx)
	work.Go(func() error { return c.serve(ctx) })
	work.Go(func() (err error) {
		for ctx.Err() == nil && err == nil {
			err = c.campaign(ctx)
		}
		return err
	})
	return work.Wait()
}

// serve takes no input, as any pod may reach it.
func (c *controller) serve(ctx context.Context) error {
	routes := http.NewServeMux()
	routes.Handle("GET /metrics", promhttp.HandlerFor(c.registry, promhttp.HandlerOpts{}))
	routes.HandleFunc("GET /healthz", func(http.ResponseWriter, *http.Request) {})
	routes.HandleFunc("GET "+StatusPath, func(w http.ResponseWriter, _ *http.Request) {
		tracker := c.tracker.Load()
		if tracker == nil {
			http.Error(w, "this replica does not lead", http.StatusServiceUnavailable)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(tracker.Status(time.Now())) // the client sees a reply that is cut short
	})
	server := &http.Server{Handler: routes, ReadTimeout: requestTimeout, WriteTimeout: time.Minute, IdleTimeout: longestInterval}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	if err := server.Serve(c.Listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// campaign waits for the lead, and returns once that is lost again.
func (c *controller) campaign(ctx context.Context) error {
	elected := make(chan context.Context, 1)
	elector, err := leaderelection.NewLeaderElector(leaderelection.LeaderElectionConfig{
		Lock: &resourcelock.LeaseLock{
			LeaseMeta:  metav1.ObjectMeta{Namespace: c.Namespace, Name: Name},
			Client:     c.client.CoordinationV1(),
			LockConfig: resourcelock.ResourceLockConfig{Identity: c.Pod},
		},
		LeaseDuration: leaseDuration, RenewDeadline: leaseRenewal, RetryPeriod: leaseRetry, ReleaseOnCancel: true,
		Callbacks: leaderelection.LeaderCallbacks{OnStartedLeading: func(term context.Context) { elected <- term }, OnStoppedLeading: func() {}},
	})
	if err != nil {
		return err
	}
	ctx, resign := context.WithCancel(ctx)
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		elector.Run(ctx)
	}()
	defer func() {
		resign()
		<-ended
	}()

	select {
	case <-ended:
		return nil
	case term := <-elected:
		slog.Info("leading")
		if err := c.lead(term); term.Err() == nil {
			return err
		}
		return nil
	}
}

// lead plays rounds until ctx ends. It starts from no knowledge, as another replica may have led meanwhile.
func (c *controller) lead(ctx context.Context) error {
	keys, err := provideKeys(ctx, c.client.CoreV1().Secrets(c.Namespace))
	if err != nil {
		return err
	}
	agents := newAgentClient(keys.tls)
	defer agents.close()
	view, err := watchCluster(ctx, c.client, c.Namespace)
	if err != nil {
		return err
	}

	tracker := health.NewTracker(time.Now(), c.Settings.StaleAfter.Duration)
	gauges := health.Gauges(func() health.Status { return tracker.Status(time.Now()) })
	c.registry.MustRegister(gauges)
	defer c.registry.Unregister(gauges)
	c.tracker.Store(tracker)
	defer c.tracker.Store(nil)
	go announce(ctx, c.client, c.Namespace, view, gauges)

	l := leader{
		settings: c.Settings, client: c.client, api: c.api, view: view, agents: agents, tracker: tracker, totals: c.totals,
		canary: &canary{client: c.client, namespace: c.Namespace, owner: keys.secret},
	}
	l.run(ctx)
	return nil
}
