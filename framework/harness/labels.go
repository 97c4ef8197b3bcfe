package harness

import (
	"github.com/onsi/ginkgo/v2"

	"github.com/netdrill/netdrill/framework/profile"
)

// Headline labels the few scenarios that give the most for the least time.
var Headline = ginkgo.Label("headline")

// Needs labels a scenario with what it needs of a cluster. A run provides that, or else skips the scenario.
func Needs(capabilities ...profile.Capability) ginkgo.Labels {
	labels := make(ginkgo.Labels, len(capabilities))
	for i, capability := range capabilities {
		labels[i] = "needs:" + string(capability)
	}
	return labels
}
