package health

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/profile"
)

const (
	// A pod is in a crash loop once it has restarted loopRestarts times, the last unexcusedRestarts of them with no excuse.
	loopRestarts      = 3
	unexcusedRestarts = 2
	// imageGrace lets a controller replace a pod that was made with the wrong image.
	imageGrace = 10 * time.Second
)

// missingImage has the reasons that kubelet gives for an image that it lacks. No registry can be reached, so they last.
var missingImage = []string{"ErrImageNeverPull", "ErrImagePull", "ImagePullBackOff", "InvalidImageName"}

// layer orders pods by what they need: one may fail for as long as any in a lower layer is not ready.
type layer int

const (
	controlPlane layer = iota
	kubeProxy
	hostNetwork
	podNetwork
)

// startup follows the pods of a new cluster, and tells one that will never start from one that waits for others.
type startup struct {
	profile profile.Profile
	// unready are the pods that are not ready, the one that is most to blame first.
	unready []*corev1.Pod
	// records are by the pod's namespace and name.
	records map[string]*record
}

type record struct {
	wasReady bool
	// excused is how often the pod had restarted when it last had an excuse. With excuseNext, the next look gives it one.
	excused    int32
	excuseNext bool
	// imageMissing is when it was first seen to lack an image, or zero.
	imageMissing time.Time
}

func newStartup(p profile.Profile) *startup {
	return &startup{profile: p, records: map[string]*record{}}
}

func (s *startup) recordOf(pod *corev1.Pod) *record {
	key := pod.Namespace + "/" + pod.Name
	if s.records[key] == nil {
		s.records[key] = &record{}
	}
	return s.records[key]
}

func (s *startup) excuseAll() {
	for _, r := range s.records {
		r.excuseNext = true
	}
}

// observe takes the pods as they are now. If one is beyond hope, it returns that, and why.
func (s *startup) observe(pods []corev1.Pod, now time.Time) (*corev1.Pod, string) {
	s.unready = nil
	for i := range pods {
		pod := &pods[i]
		switch r := s.recordOf(pod); {
		case pod.DeletionTimestamp != nil || pod.Status.Phase == corev1.PodSucceeded:
		case !cluster.PodReady(pod):
			s.unready = append(s.unready, pod)
		case !r.wasReady: // what the others were failing for may just have come up
			r.wasReady = true
			s.excuseAll()
		}
	}
	slices.SortStableFunc(s.unready, func(a, b *corev1.Pod) int {
		return cmp.Or(cmp.Compare(s.layerOf(a), s.layerOf(b)), cmp.Compare(restarts(b), restarts(a)))
	})
	for _, pod := range s.unready {
		if why := cmp.Or(s.lacksImage(pod, now), s.crashLoops(pod)); why != "" {
			return pod, why
		}
	}
	return nil, ""
}

func (s *startup) lacksImage(pod *corev1.Pod, now time.Time) string {
	r := s.recordOf(pod)
	for _, container := range containers(pod) {
		if waiting := container.State.Waiting; waiting == nil || !slices.Contains(missingImage, waiting.Reason) {
			continue
		}
		r.imageMissing = cmp.Or(r.imageMissing, now)
		if now.Sub(r.imageMissing) < imageGrace {
			return ""
		}
		return fmt.Sprintf("lacks the image %s (%s). Nodes reach no registry: list it in cni.images, and use neither imagePullPolicy: Always nor the tag latest",
			container.Image, container.State.Waiting.Reason)
	}
	r.imageMissing = time.Time{}
	return ""
}

func (s *startup) crashLoops(pod *corev1.Pod) string {
	r := s.recordOf(pod)
	count := restarts(pod)
	if r.excuseNext || slices.ContainsFunc(s.unready, func(other *corev1.Pod) bool { return s.mayWaitFor(pod, other) }) {
		r.excused = count
		r.excuseNext = false
	}
	exit := lastFailure(pod)
	if exit == nil || count < loopRestarts || count-r.excused < unexcusedRestarts {
		return ""
	}
	return fmt.Sprintf("is in a crash loop: it has restarted %d times, and last exited with status %d", count, exit.ExitCode)
}

// mayWaitFor reports whether a pod's failures may be due to another that is not ready. In one layer, as with a CNI's agent
// and its operator, that takes a pod of another workload that is still on its way up.
func (s *startup) mayWaitFor(pod, other *corev1.Pod) bool {
	own, others := s.layerOf(pod), s.layerOf(other)
	switch {
	case other == pod || other.Spec.NodeName == "":
		return false
	case own == controlPlane: // which loses its leases while a CNI takes every processor
		return others < podNetwork && lastFailure(other) == nil
	case own == others:
		return workload(other) != workload(pod) && lastFailure(other) == nil
	default:
		return others < own
	}
}

func (s *startup) layerOf(pod *corev1.Pod) layer {
	owner := metav1.GetControllerOf(pod)
	switch {
	case owner != nil && owner.Kind == "Node":
		return controlPlane
	case s.profile.HasKubeProxy() && workload(pod) == s.profile.Proxy().DaemonSet:
		return kubeProxy
	case pod.Spec.HostNetwork:
		return hostNetwork
	default:
		return podNetwork
	}
}

// awaited says in one line what holds the cluster up.
func (s *startup) awaited() string {
	if len(s.unready) == 0 {
		return "every pod is ready: waiting for the nodes, a new Service and DNS to answer"
	}
	pod := s.unready[0]
	line := fmt.Sprintf("waiting for %s: %s", describe(pod), printable(cluster.WhyNotReady(pod)))
	if more := len(s.unready) - 1; more > 0 {
		line += fmt.Sprintf("; and for %d more", more)
	}
	return line
}

func describe(pod *corev1.Pod) string {
	return fmt.Sprintf("pod %s/%s on %s", pod.Namespace, pod.Name, cmp.Or(pod.Spec.NodeName, "no node"))
}

// workload returns the namespace and name of what controls a pod, or else of the pod.
func workload(pod *corev1.Pod) string {
	if owner := metav1.GetControllerOf(pod); owner != nil {
		return pod.Namespace + "/" + owner.Name
	}
	return pod.Namespace + "/" + pod.Name
}

func containers(pod *corev1.Pod) []corev1.ContainerStatus {
	return slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses)
}

// firstUnready returns the container that holds a pod up: one that has failed, or else the first that is not ready.
func firstUnready(pod *corev1.Pod) (corev1.ContainerStatus, bool) {
	unready := slices.DeleteFunc(containers(pod), func(container corev1.ContainerStatus) bool { return container.Ready })
	if len(unready) == 0 {
		return corev1.ContainerStatus{}, false
	}
	failed := slices.IndexFunc(unready, func(container corev1.ContainerStatus) bool { return failure(container) != nil })
	return unready[max(0, failed)], true
}

// restarts counts those of the container that holds a pod up.
func restarts(pod *corev1.Pod) int32 {
	container, _ := firstUnready(pod)
	return container.RestartCount
}

// lastFailure returns how the container that holds a pod up exited, or nil if that is running or has yet to start.
func lastFailure(pod *corev1.Pod) *corev1.ContainerStateTerminated {
	container, _ := firstUnready(pod)
	return failure(container)
}

func failure(container corev1.ContainerStatus) *corev1.ContainerStateTerminated {
	if container.State.Waiting != nil {
		return container.LastTerminationState.Terminated
	}
	return container.State.Terminated
}
