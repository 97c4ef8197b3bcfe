package fault

import (
	"context"
	"errors"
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
	_, err := o.set(ctx, c, corev1.Taint{Key: corev1.TaintNodeOutOfService, Value: "nodeshutdown", Effect: corev1.TaintEffectNoExecute})
	return history.Now(), err
}

func (o outOfService) Heal(ctx context.Context, c *cluster.Cluster) (time.Time, error) {
	wasTainted, err := o.set(ctx, c)
	if err == nil && !wasTainted {
		err = errors.New("the node had lost its taint")
	}
	return history.Now(), err
}

// set replaces the node's out-of-service taints, and reports whether it had any.
func (o outOfService) set(ctx context.Context, c *cluster.Cluster, taints ...corev1.Taint) (wasTainted bool, err error) {
	api, err := c.API()
	if err != nil {
		return false, err
	}
	isOurs := func(taint corev1.Taint) bool { return taint.Key == corev1.TaintNodeOutOfService }
	err = retry.RetryOnConflict(retry.DefaultRetry, func() error {
		node, err := api.CoreV1().Nodes().Get(ctx, o.node, metav1.GetOptions{})
		if err != nil {
			return err
		}
		wasTainted = slices.ContainsFunc(node.Spec.Taints, isOurs)
		node.Spec.Taints = slices.Concat(slices.DeleteFunc(node.Spec.Taints, isOurs), taints)
		_, err = api.CoreV1().Nodes().Update(ctx, node, metav1.UpdateOptions{})
		return err
	})
	return wasTainted, err
}
