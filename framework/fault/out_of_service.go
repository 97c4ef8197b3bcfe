package fault

import (
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/profile"
)

func init() {
	declare(Declaration{
		Name:          "mark-out-of-service",
		Needs:         profile.NodeShell,
		Reach:         ItsNode,
		Recovery:      programmingDeadline,
		OnNode:        MarkOutOfService,
		NeedsLostNode: true,
	})
}

// MarkOutOfService tells the control plane that a lost node is really off, as its operator would.
func MarkOutOfService(node string) Fault { return outOfService{node} }

type outOfService struct{ node string }

func (o outOfService) String() string { return "marking " + o.node + " out of service" }

func (o outOfService) Extent() history.Extent {
	return history.Extent{Node: o.node, Breaks: history.WholeNode}
}

func (o outOfService) Inject(ctx context.Context, c *cluster.Cluster) (time.Time, error) {
	return o.set(ctx, c, corev1.Taint{Key: corev1.TaintNodeOutOfService, Value: "nodeshutdown", Effect: corev1.TaintEffectNoExecute})
}

func (o outOfService) Heal(ctx context.Context, c *cluster.Cluster) (time.Time, error) {
	return o.set(ctx, c)
}

func (o outOfService) set(ctx context.Context, c *cluster.Cluster, taints ...corev1.Taint) (time.Time, error) {
	api, err := c.API()
	if err != nil {
		return time.Time{}, err
	}
	err = retry.RetryOnConflict(retry.DefaultRetry, func() error {
		node, err := api.CoreV1().Nodes().Get(ctx, o.node, metav1.GetOptions{})
		if err != nil {
			return err
		}
		others := slices.DeleteFunc(node.Spec.Taints, func(taint corev1.Taint) bool { return taint.Key == corev1.TaintNodeOutOfService })
		node.Spec.Taints = slices.Concat(others, taints)
		_, err = api.CoreV1().Nodes().Update(ctx, node, metav1.UpdateOptions{})
		return err
	})
	return history.Now(), err
}
