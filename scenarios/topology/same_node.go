package topology

import (
	. "github.com/onsi/ginkgo/v2"
	corev1 "k8s.io/api/core/v1"

	. "github.com/netdrill/netdrill/framework/harness"
	"github.com/netdrill/netdrill/framework/profile"
)

var _ = It("[topology/same-node] keeps traffic on its node while that has a ready backend", Needs(profile.SameNode), func(ctx SpecContext) {
	env := New(ctx)
	web, traffic := preferring(ctx, env, corev1.ServiceTrafficDistributionPreferSameNode, "traffic stays on its node")
	first, _ := env.Halves()
	spillAndReturn(ctx, env, web, traffic, first)
})
