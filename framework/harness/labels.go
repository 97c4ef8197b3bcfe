package harness

import (
	"github.com/onsi/ginkgo/v2"

	"github.com/netdrill/netdrill/framework/profile"
)

// Headline labels the few scenarios that give the most for the least time.
var Headline = ginkgo.Label("headline")

// SharesNodeLoss labels the Serial scenarios that a run may play together, around one loss of a node. Each must kill
// the same node with InjectShared, and only one of them may inject a further fault.
var SharesNodeLoss = ginkgo.Label("shares-node-loss")

// Background labels the scenarios that mostly wait. A run starts them first, and they may go on for as long as the others
// that disturb nothing do: see ObserveBesideOthers.
var Background = ginkgo.Label("background")

// Heavy labels the scenarios that break nothing, but keep the clients too busy to probe for others. A run plays them one
// at a time, on an existing cluster too.
var Heavy = ginkgo.Label("heavy")

// EveryNode labels the scenarios that probe from all the nodes of even the largest cluster. The others get a sample of those.
var EveryNode = ginkgo.Label("every-node")

// Wants labels a scenario with what it uses if a cluster has it, and can do without.
func Wants(capability profile.Capability) ginkgo.Labels {
	return ginkgo.Label("wants:" + string(capability))
}

// Needs labels a scenario with what it needs of a cluster. A run provides that, or else skips the scenario.
func Needs(capabilities ...profile.Capability) ginkgo.Labels {
	labels := make(ginkgo.Labels, len(capabilities))
	for i, capability := range capabilities {
		labels[i] = "needs:" + string(capability)
	}
	return labels
}
