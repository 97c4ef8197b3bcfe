package cluster

import (
	"cmp"
	"slices"
	"strings"
	"time"

	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/expfmt"
	prometheus "github.com/prometheus/common/model"

	"github.com/netdrill/netdrill/framework/model"
)

// The names of kube-proxy's metrics.
const (
	LastSync   = "kubeproxy_sync_proxy_rules_last_timestamp_seconds"
	LastQueued = "kubeproxy_sync_proxy_rules_last_queued_timestamp_seconds"
)

// Metrics are one program's, by name.
type Metrics map[string]*dto.MetricFamily

// Label is a label that a sample must have.
type Label struct{ Name, Value string }

// ParseMetrics reads a page in Prometheus's text format.
func ParseMetrics(page string) (Metrics, error) {
	parser := expfmt.NewTextParser(prometheus.UTF8Validation)
	// A program's output comes without the last line's end, which the format requires.
	return parser.TextToMetricFamilies(strings.NewReader(page + "\n"))
}

// Of returns the metrics without the samples that are about the other IP family. kube-proxy syncs each family apart,
// even one that the cluster lacks, and that one would make it look at work.
func (m Metrics) Of(family model.Family) Metrics {
	other := Label{"ip_family", string(model.IPv6)}
	if family == model.IPv6 {
		other.Value = string(model.IPv4)
	}
	kept := Metrics{}
	for name, metric := range m {
		kept[name] = &dto.MetricFamily{Metric: slices.DeleteFunc(slices.Clone(metric.GetMetric()), other.isOn)}
	}
	return kept
}

func (l Label) isOn(sample *dto.Metric) bool {
	return slices.ContainsFunc(sample.GetLabel(), func(pair *dto.LabelPair) bool { return pair.GetName() == l.Name && pair.GetValue() == l.Value })
}

// Value returns the first sample of a counter or gauge that has some labels.
func (m Metrics) Value(name string, labels ...Label) (value float64, found bool) {
	for _, sample := range m[name].GetMetric() {
		if !slices.ContainsFunc(labels, func(label Label) bool { return !label.isOn(sample) }) {
			return cmp.Or(sample.GetGauge().GetValue(), sample.GetCounter().GetValue(), sample.GetUntyped().GetValue()), true
		}
	}
	return 0, false
}

// Total returns the sum and the number of all that a histogram has counted.
func (m Metrics) Total(name string) (sum float64, count uint64) {
	for _, sample := range m[name].GetMetric() {
		sum += sample.GetHistogram().GetSampleSum()
		count += sample.GetHistogram().GetSampleCount()
	}
	return sum, count
}

// Time returns a gauge that holds a Unix time, or the zero time if there is none or it has never been set.
func (m Metrics) Time(name string) time.Time {
	seconds, _ := m.Value(name)
	if seconds == 0 {
		return time.Time{}
	}
	return time.Unix(0, int64(seconds*float64(time.Second)))
}

// LabelValue returns a label of a metric's first sample that has it, or "".
func (m Metrics) LabelValue(name, label string) string {
	for _, sample := range m[name].GetMetric() {
		for _, pair := range sample.GetLabel() {
			if pair.GetName() == label {
				return pair.GetValue()
			}
		}
	}
	return ""
}
