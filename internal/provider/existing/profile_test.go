package existing

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

func TestACacheGetsTimeForAllButADeniedName(t *testing.T) {
	const (
		success = "disable success cluster.local\n"
		denial  = "disable denial cluster.local\n"
	)
	for corefile, limit := range map[string]time.Duration{
		"":                                      35 * time.Second,
		"cache 30":                              35 * time.Second,
		"cache 30 {\n" + success + "}":          35 * time.Second,
		"cache 30 {\n" + denial + "}":           35 * time.Second,
		"cache 30 {\n" + success + denial + "}": 5 * time.Second,
	} {
		p, err := DefaultProfile()
		p.Kubernetes = "v1.34.0"
		allowForCache(&p, corefile, "")
		NewWithT(t).Expect(p.Deadlines(), err).To(And(HaveField("DNS.Limit", limit), HaveField("NewName.Limit", 5*time.Second)), corefile)
	}
}
