package drill

import (
	"context"
	"fmt"
	"net/netip"

	"github.com/netdrill/netdrill/framework/kube"
	"github.com/netdrill/netdrill/framework/model"
)

// Backend is where a backend takes orders.
type Backend struct {
	Namespace string
	Pod       model.Pod
	// Port is the one at which it serves HTTP.
	Port uint16
}

// Dismiss ends a backend that lingers, or that would once it is told to stop. Kubelet cannot: it does not shorten a
// grace period that has begun.
func (d *Drill) Dismiss(ctx context.Context, backend Backend) {
	_ = d.order(ctx, backend, "dismissed") // it may exit before it replies, and otherwise goes in its own time
}

// SetReady tells a backend whether to pass its readiness probe.
func (d *Drill) SetReady(ctx context.Context, backend Backend, ready bool) error {
	return d.order(ctx, backend, fmt.Sprint("ready/", ready))
}

// order tells a backend something, from its own node or else from within its pod.
func (d *Drill) order(ctx context.Context, backend Backend, path string) error {
	url := fmt.Sprintf("http://%s/%s", netip.AddrPortFrom(backend.Pod.MainAddress(), backend.Port), path)
	if !d.Cluster.Offers.NodeShell {
		_, err := kube.AgentPod{Namespace: backend.Namespace, Name: backend.Pod.Name}.Output(ctx, d.Cluster, "tell", url)
		return err
	}
	node, err := d.Cluster.Node(backend.Pod.Node)
	if err != nil {
		return err
	}
	return node.Put(ctx, url)
}
