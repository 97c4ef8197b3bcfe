package health

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/netdrill/netdrill/internal/monitor/round"
)

// The labels of the metrics.
const (
	nodeLabel    = "node"
	serviceLabel = "service"
)

// latencyBuckets begin at the gap between two probes, as nothing shorter can be told apart.
var latencyBuckets = []float64{0.5, 1, 2, 3, 5, 8, 13}

// Totals are the metrics that add up the rounds.
type Totals struct {
	latency                   *prometheus.HistogramVec
	endpointsLatency          prometheus.Histogram
	probes, misrouted, failed *prometheus.CounterVec
	connections, unconnected  *prometheus.CounterVec
}

// NewTotals returns metrics at zero, which it has registered.
func NewTotals(registry prometheus.Registerer) *Totals {
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return prometheus.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	t := &Totals{
		latency: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: "netdrill_programming_latency_seconds", Buckets: latencyBuckets,
			Help: "Time from the EndpointSlices' change until a node's first right answer, or until the round's end if there was none.",
		}, []string{nodeLabel}),
		endpointsLatency: prometheus.NewHistogram(prometheus.HistogramOpts{
			Name: "netdrill_endpoints_latency_seconds", Buckets: prometheus.DefBuckets,
			Help: "Time from the start of the canary's move until its EndpointSlices showed that.",
		}),
		probes:      counter("netdrill_probes_total", "Probes and look-ups of the canary, after the deadline.", nodeLabel),
		misrouted:   counter("netdrill_misrouted_answers_total", "Those probes that another than the current backend answered.", nodeLabel),
		failed:      counter("netdrill_failed_probes_total", "Those probes that had no answer, and look-ups that had none or the wrong one.", nodeLabel),
		connections: counter("netdrill_watched_connections_total", "Connections attempted to a watched Service.", nodeLabel, serviceLabel),
		unconnected: counter("netdrill_watched_failed_connections_total", "Those connections that failed.", nodeLabel, serviceLabel),
	}
	registry.MustRegister(t.latency, t.endpointsLatency, t.probes, t.misrouted, t.failed, t.connections, t.unconnected)
	return t
}

// AddMove counts a move of the canary that the EndpointSlices followed.
func (t *Totals) AddMove(took time.Duration) { t.endpointsLatency.Observe(took.Seconds()) }

// Add counts a node's result.
func (t *Totals) Add(node string, result round.Result) {
	if result.Latency > 0 {
		t.latency.WithLabelValues(node).Observe(result.Latency.Seconds())
	}
	t.probes.WithLabelValues(node).Add(float64(result.Probes))
	t.misrouted.WithLabelValues(node).Add(float64(result.Misrouted))
	t.failed.WithLabelValues(node).Add(float64(result.Failed))
	for service, connections := range result.Watched {
		t.connections.WithLabelValues(node, service).Add(float64(connections.Made))
		t.unconnected.WithLabelValues(node, service).Add(float64(connections.Failed))
	}
}

// Forget drops a node that has gone, so that memory does not grow as nodes are replaced.
func (t *Totals) Forget(node string) {
	for _, metric := range []*prometheus.MetricVec{
		t.latency.MetricVec, t.probes.MetricVec, t.misrouted.MetricVec, t.failed.MetricVec, t.connections.MetricVec, t.unconnected.MetricVec,
	} {
		metric.DeletePartialMatch(prometheus.Labels{nodeLabel: node})
	}
}

// The metrics that show a Status.
var (
	nodeState    = prometheus.NewDesc("netdrill_node_state", "1 for the state that a node is in.", []string{nodeLabel, "state"}, nil)
	staleSeconds = prometheus.NewDesc("netdrill_node_stale_seconds",
		"Time since the first change that a stale node has not followed, and 0 for any other node.", []string{nodeLabel}, nil)
	stalledSeconds = prometheus.NewDesc("netdrill_stalled_seconds",
		"Time for which something that all nodes depend on has not done its work.", []string{"part"}, nil)
	watchedUnreachable = prometheus.NewDesc("netdrill_watched_unreachable",
		"1 while a node cannot connect to a watched Service.", []string{nodeLabel, serviceLabel}, nil)
	watchedUnusable = prometheus.NewDesc("netdrill_watched_unusable", "1 while a watched Service cannot be probed.", []string{serviceLabel}, nil)
	roundAge        = prometheus.NewDesc("netdrill_last_round_age_seconds", "Time since the last round ended.", nil, nil)
)

// Gauges is a collector of the status that it returns.
type Gauges func() Status

// Describe implements prometheus.Collector.
func (Gauges) Describe(descriptions chan<- *prometheus.Desc) {
	for _, description := range []*prometheus.Desc{nodeState, staleSeconds, stalledSeconds, watchedUnreachable, watchedUnusable, roundAge} {
		descriptions <- description
	}
}

// Collect implements prometheus.Collector.
func (g Gauges) Collect(metrics chan<- prometheus.Metric) {
	gauge := func(description *prometheus.Desc, value float64, labels ...string) {
		metrics <- prometheus.MustNewConstMetric(description, prometheus.GaugeValue, value, labels...)
	}
	status := g()
	gauge(roundAge, status.AgeSeconds)
	stalled := map[Part]float64{}
	for _, stall := range status.Stalls {
		stalled[stall.Part] = stall.Seconds
	}
	for _, part := range Parts() {
		gauge(stalledSeconds, stalled[part], string(part))
	}
	for _, node := range status.Nodes {
		gauge(nodeState, 1, node.Name, string(node.State))
		var stale float64
		if node.State == Stale {
			stale = node.Seconds
		}
		gauge(staleSeconds, stale, node.Name)
		for service := range node.Unreachable {
			gauge(watchedUnreachable, 1, node.Name, service)
		}
	}
	for _, watched := range status.Watched {
		if watched.Problem != "" {
			gauge(watchedUnusable, 1, watched.Service)
		}
	}
}
