package nodeloss

import (
	"slices"

	. "github.com/onsi/ginkgo/v2"
	corev1 "k8s.io/api/core/v1"

	. "github.com/netdrill/netdrill/framework/harness"
)

// chooseVictim returns the worker to lose, and another. It is the first that has a DNS replica, so that one loss serves
// every scenario that shares it.
func chooseVictim(ctx SpecContext, env *Env) (victim, survivor string) {
	GinkgoHelper()
	workers := env.Cluster.Workers()
	for i, worker := range workers {
		if hasDNSReplica(ctx, env, worker.Name) {
			return worker.Name, env.Worker((i + 1) % len(workers))
		}
	}
	return env.Worker(0), env.Worker(1)
}

func hasDNSReplica(ctx SpecContext, env *Env, node string) bool {
	GinkgoHelper()
	replicas, err := env.Cluster.DNSPods(ctx)
	env.Require(err, "find the DNS replicas")
	return slices.ContainsFunc(replicas, func(pod corev1.Pod) bool { return pod.Spec.NodeName == node })
}
