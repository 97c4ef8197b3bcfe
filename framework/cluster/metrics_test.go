package cluster

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/framework/model"
)

func TestAMetricIsFoundByItsWholeNameAndItsLabels(t *testing.T) {
	g := NewWithT(t)
	metrics, err := ParseMetrics(`# TYPE syncs_total counter
syncs_total{ip_family="IPv6"} 6
syncs_total{ip_family="IPv4"} 4
# TYPE feature gauge
feature{name="One",stage="BETA"} 1
feature{name="Two",stage=""} 0
last_sync_seconds 1.7e+09`)
	g.Expect(err).NotTo(HaveOccurred())

	inIPv6, _ := metrics.Of(model.IPv6).Value("syncs_total")
	g.Expect(inIPv6).To(Equal(6.0))
	for _, c := range []struct {
		name   string
		labels []Label
		value  float64
		found  bool
	}{
		{"syncs_total", nil, 4, true},
		{"feature", []Label{{"name", "Two"}}, 0, true},
		{"feature", []Label{{"name", "Three"}}, 0, false},
		{"last_sync_seconds", nil, 1.7e9, true},
		{"last_sync", nil, 0, false},
	} {
		value, found := metrics.Of(model.IPv4).Value(c.name, c.labels...)
		g.Expect(value).To(Equal(c.value), "%+v", c)
		g.Expect(found).To(Equal(c.found), "%+v", c)
	}
}
