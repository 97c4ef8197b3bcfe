package cluster

import (
	"slices"
	"strings"

	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/expfmt"
	prometheus "github.com/prometheus/common/model"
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

// Value returns the greatest sample of a counter or gauge that has some labels. kube-proxy has one for each IP family,
// whether or not the cluster does.
func (m Metrics) Value(name string, labels ...Label) (value float64, found bool) {
	for _, sample := range m[name].GetMetric() {
		has := func(label Label) bool {
			return slices.ContainsFunc(sample.GetLabel(), func(pair *dto.LabelPair) bool {
				return pair.GetName() == label.Name && pair.GetValue() == label.Value
			})
		}
		if lacksOne := slices.ContainsFunc(labels, func(label Label) bool { return !has(label) }); !lacksOne {
			value = max(value, sample.GetGauge().GetValue(), sample.GetCounter().GetValue(), sample.GetUntyped().GetValue())
			found = true
		}
	}
	return value, found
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
