package diagnosis

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/profile"
)

// examineSettings says where a controller manager is not set as the deadlines assume. Otherwise it says nothing, as a
// stage that is not on time places itself.
func examineSettings(ctx context.Context, c *cluster.Cluster, missed history.Deadline) (diagnoses []history.Diagnosis) {
	if !followsNodeLoss(missed, c.Profile.Deadlines()) {
		return nil
	}
	managers, _ := c.ReadyPods(ctx, metav1.NamespaceSystem, "component=kube-controller-manager") // without any, nothing is blamed
	for _, pod := range managers {
		program := pod.Spec.Containers[0]
		for _, d := range misset(pod.Spec.NodeName, slices.Concat(program.Command, program.Args), c.Profile.Timings) {
			d.Next = survey{cluster: c}.kubectl("describe", "pod", "--namespace", pod.Namespace, pod.Name)
			diagnoses = append(diagnoses, d)
		}
	}
	return diagnoses
}

// followsNodeLoss reports whether a deadline is for what the controller manager does about a lost node.
func followsNodeLoss(missed history.Deadline, d profile.Deadlines) bool {
	_, eviction := profile.Eviction(d.Toleration.Limit)
	return slices.Contains([]string{d.NodeLoss.Name, d.Replacement.Name, d.ControlPlaneLoss.Name, eviction.Name}, missed.Name)
}

func misset(node string, command []string, timings profile.Timings) (diagnoses []history.Diagnosis) {
	declared := map[string]time.Duration{"--node-monitor-grace-period": timings.NodeMonitorGrace, "--node-monitor-period": timings.NodeMonitorPeriod}
	blame := func(flag, has string) {
		diagnoses = append(diagnoses, history.Diagnosis{Layer: Settings, Where: node, Evidence: "its controller manager has " + has, Culprit: flag})
	}
	for _, argument := range command {
		flag, value, _ := strings.Cut(argument, "=")
		given, err := time.ParseDuration(value)
		if want, timed := declared[flag]; timed && err == nil && given != want {
			blame(flag, fmt.Sprintf("%s, and the profile says %s", argument, want))
		}
		if flag == "--controllers" && slices.Contains(strings.Split(value, ","), "-taint-eviction-controller") {
			blame(flag, "the taint-eviction controller off")
		}
	}
	return diagnoses
}
