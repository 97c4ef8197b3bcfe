package health

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes/fake"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/base/progress"
)

var withKubeProxy = profile.Profile{ProxyMode: profile.IPTables}

func podOf(daemonSet string, container corev1.ContainerStatus) corev1.Pod {
	container.Name = "main"
	pod := corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: "kube-system", Name: daemonSet + "-x",
			OwnerReferences: []metav1.OwnerReference{{Kind: "DaemonSet", Name: daemonSet, Controller: new(true)}},
		},
		Spec:   corev1.PodSpec{NodeName: "worker", HostNetwork: daemonSet != "coredns"},
		Status: corev1.PodStatus{ContainerStatuses: []corev1.ContainerStatus{container}},
	}
	if container.Ready {
		pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}
	}
	return pod
}

func waiting(reason string) corev1.ContainerState {
	return corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: reason}}
}

func crashed(daemonSet string, restarts int32) corev1.Pod {
	return podOf(daemonSet, corev1.ContainerStatus{
		RestartCount: restarts, State: waiting("CrashLoopBackOff"),
		LastTerminationState: corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{ExitCode: 2}},
	})
}

func starting(daemonSet string) corev1.Pod {
	return podOf(daemonSet, corev1.ContainerStatus{State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{}}})
}

func readyCNI() corev1.Pod { return podOf("cni", corev1.ContainerStatus{Ready: true}) }

func TestOnlyAPodWithNothingToWaitForIsInACrashLoop(t *testing.T) {
	for name, test := range map[string]struct {
		looks  [][]corev1.Pod
		blamed string
	}{
		"a proxy that all else waits for": {[][]corev1.Pod{
			{crashed("cni", 5), starting("operator"), crashed("kube-proxy", 1)},
			{crashed("cni", 7), starting("operator"), crashed("kube-proxy", 3)},
		}, "kube-proxy-x"},
		"a CNI alone":                  {[][]corev1.Pod{{crashed("cni", 0), starting("coredns")}, {crashed("cni", 3), starting("coredns")}}, "cni-x"},
		"two restarts":                 {[][]corev1.Pod{{crashed("cni", 0)}, {crashed("cni", 2)}}, ""},
		"DNS before its CNI":           {[][]corev1.Pod{{crashed("coredns", 0), starting("cni")}, {crashed("coredns", 6), starting("cni")}}, ""},
		"an agent before its operator": {[][]corev1.Pod{{crashed("cni", 0), starting("operator")}, {crashed("cni", 6), starting("operator")}}, ""},
		"one more failure once the CNI is up": {[][]corev1.Pod{
			{crashed("coredns", 3), starting("cni")}, {crashed("coredns", 4), readyCNI()}, {crashed("coredns", 5), readyCNI()},
		}, ""},
		"two more failures once the CNI is up": {[][]corev1.Pod{
			{crashed("coredns", 3), starting("cni")}, {crashed("coredns", 4), readyCNI()}, {crashed("coredns", 6), readyCNI()},
		}, "coredns-x"},
	} {
		pods := newStartup(withKubeProxy)
		var blamed string
		for _, look := range test.looks {
			if pod, _ := pods.observe(look, time.Now()); pod != nil {
				blamed += pod.Name
			}
		}
		NewWithT(t).Expect(blamed).To(Equal(test.blamed), name)
	}
}

// attend waits for five minutes on a cluster whose pods never change.
func attend(t *testing.T, pod corev1.Pod) (said string, took time.Duration, err error) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		c := &cluster.Cluster{Profile: withKubeProxy}
		c.UseAPI(&cluster.API{Interface: fake.NewClientset(&pod)})
		var out strings.Builder
		began := time.Now()
		err = Attend(t.Context(), c, progress.New(&out), func(ctx context.Context) error {
			ctx, cancel := cluster.WithTimeout(ctx, 5*time.Minute)
			defer cancel()
			<-ctx.Done()
			return context.Cause(ctx)
		})
		said = out.String()
		took = time.Since(began)
	})
	return said, took, err
}

func TestAHopelessPodEndsTheWait(t *testing.T) {
	for complaint, pod := range map[string]corev1.Pod{
		"is in a crash loop: it has restarted 3 times, and last exited with status 2\n  the last log lines of main:\n  | fake logs": crashed("cni", 3),
		"lacks the image cni:dev (ErrImageNeverPull)": podOf("cni", corev1.ContainerStatus{Image: "cni:dev", State: waiting("ErrImageNeverPull")}),
	} {
		g := NewWithT(t)
		_, took, err := attend(t, pod)
		g.Expect(err).To(MatchError(HavePrefix("pod kube-system/cni-x on worker " + complaint)))
		g.Expect(took).To(BeNumerically("<", 20*time.Second))
	}
}

func TestASlowPodIsNamedAndWaitedFor(t *testing.T) {
	g := NewWithT(t)
	said, _, err := attend(t, starting("cni"))
	g.Expect(strings.Count(said, "waiting for pod kube-system/cni-x on worker")).To(Equal(5))
	g.Expect(err).To(MatchError(And(HavePrefix("gave up after 5m0s"), HaveSuffix("| fake logs"))))
}
