package nodeloss

import (
	"slices"

	. "github.com/onsi/ginkgo/v2"
	corev1 "k8s.io/api/core/v1"

	. "github.com/netdrill/netdrill/framework/harness"
)

// chooseVictim returns the worker to lose. It is the first that has a DNS replica, so that one loss serves every scenario
// that shares it.
func chooseVictim(ctx SpecContext, env *Env) string {
	GinkgoHelper()
	for _, worker := range env.Cluster.Workers() {
		if hasDNSReplica(ctx, env, worker.Name) {
			return worker.Name
		}
	}
	return env.Worker(0)
}

func hasDNSReplica(ctx SpecContext, env *Env, node string) bool {
	GinkgoHelper()
	replicas, err := env.Cluster.DNSPods(ctx)
	env.Require(err, "find the DNS replicas")
	return slices.ContainsFunc(replicas, func(pod corev1.Pod) bool { return pod.Spec.NodeName == node })
}
