package topology

import (
	. "github.com/onsi/ginkgo/v2"

	. "github.com/netdrill/netdrill/framework/harness"
	"github.com/netdrill/netdrill/framework/kube"
	"github.com/netdrill/netdrill/framework/profile"
)

var _ = It("[topology/same-zone] keeps traffic in its zone while that has a ready backend", Needs(profile.SameZone), func(ctx SpecContext) {
	env := New(ctx)
	web, traffic := preferring(ctx, env, kube.PreferClose, "traffic stays in its zone")
	var firstZone []string
	for _, node := range env.Cluster.Nodes {
		if node.Zone == env.Cluster.Nodes[0].Zone {
			firstZone = append(firstZone, node.Name)
		}
	}
	spillAndReturn(ctx, env, web, traffic, firstZone)
})
