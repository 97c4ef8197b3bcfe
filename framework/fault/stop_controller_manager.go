package fault

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/profile"
)

// StopControllerManagerName is what scripts call StopControllerManager.
const StopControllerManagerName = "stop-controller-manager"

func init() {
	declare(Declaration{
		Name:      StopControllerManagerName,
		Needs:     profile.NodeShell,
		Reach:     Controllers,
		Recovery:  programmingDeadline,
		OfCluster: StopControllerManager,
	})
}

// StopControllerManager stops it on every control plane. Healing starts it again, and lasts until it writes slices.
func StopControllerManager() Fault { return stopControllerManager{} }

type stopControllerManager struct{}

// Kubelet runs the static pods of its manifests folder, and stops one whose file has left it.
const (
	controllerManifest = "/etc/kubernetes/manifests/kube-controller-manager.yaml"
	manifestSetAside   = "/etc/kubernetes/netdrill-kube-controller-manager.yaml"
	noControllerRuns   = `! pgrep --full '^(\S*/)?kube-controller-manager( |$)'`
)

func (stopControllerManager) String() string { return "stopping the controller manager" }

func (stopControllerManager) Extent() history.Extent { return history.Extent{Breaks: history.NoPart} }

func (stopControllerManager) Inject(ctx context.Context, c *cluster.Cluster) (time.Time, error) {
	if err := onControlPlanes(ctx, c, `mv "$1" "$2"`, controllerManifest, manifestSetAside); err != nil {
		return time.Time{}, err
	}
	err := cluster.Await(ctx, "the controller manager to stop", func(ctx context.Context) error { return onControlPlanes(ctx, c, noControllerRuns) })
	return history.Now(), err
}

func (stopControllerManager) Heal(ctx context.Context, c *cluster.Cluster) (time.Time, error) {
	didNotHold := onControlPlanes(ctx, c, noControllerRuns)
	err := onControlPlanes(ctx, c, `[ -e "$1" ] || mv "$2" "$1"`, controllerManifest, manifestSetAside)
	if err == nil {
		err = awaitSliceController(ctx, c)
	}
	if err == nil && didNotHold != nil {
		err = fmt.Errorf("the controller manager ran while it should have been stopped: %w", didNotHold)
	}
	return history.Now(), err
}

func onControlPlanes(ctx context.Context, c *cluster.Cluster, script string, args ...string) error {
	var failures []error
	for _, node := range slices.DeleteFunc(slices.Clone(c.Nodes), func(node cluster.Node) bool { return !node.ControlPlane }) {
		_, err := node.Shell(ctx, script, args...)
		failures = append(failures, err)
	}
	return errors.Join(failures...)
}

// awaitSliceController waits for a new Service to get a slice. Holding the lease proves less, as controllers start after
// that. The Service is headless, so that no proxy syncs for it.
func awaitSliceController(ctx context.Context, c *cluster.Cluster) error {
	api, err := c.API()
	if err != nil {
		return err
	}
	services := api.CoreV1().Services(c.ClientNamespace)
	witness, err := services.Create(ctx, &corev1.Service{
		ObjectMeta: metav1.ObjectMeta{GenerateName: "witness-"},
		Spec:       corev1.ServiceSpec{ClusterIP: corev1.ClusterIPNone, Selector: map[string]string{"app": "witness"}},
	}, metav1.CreateOptions{})
	if err != nil {
		return err
	}
	err = cluster.Await(ctx, "the controller manager", func(ctx context.Context) error {
		owned := metav1.ListOptions{LabelSelector: discoveryv1.LabelServiceName + "=" + witness.Name}
		found, err := api.DiscoveryV1().EndpointSlices(c.ClientNamespace).List(ctx, owned)
		if err == nil && len(found.Items) == 0 {
			return errors.New("it has written no slice for a new Service")
		}
		return err
	})
	return errors.Join(err, services.Delete(ctx, witness.Name, metav1.DeleteOptions{}))
}
