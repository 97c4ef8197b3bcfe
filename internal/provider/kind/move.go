package kind

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/internal/provider/health"
)

// drainTimeout allows for backends that go one at a time, and serve on for a while.
const drainTimeout = 5 * time.Minute

// move takes a running cluster from one spec to another.
type move struct {
	cluster  *cluster.Cluster
	from, to Spec
	// drains means that a node is drained before its proxy or its CNI is replaced.
	drains bool
	watch  Watch
}

func (m move) changesVersion() bool { return m.from.Profile.Kubernetes != m.to.Profile.Kubernetes }

func (m move) changesMode() bool {
	from, to := m.from.Profile, m.to.Profile
	return from.KubeadmDeploysKubeProxy() && to.KubeadmDeploysKubeProxy() && from.ProxyMode != to.ProxyMode
}

func (m move) retiresKubeProxy() bool {
	return m.from.Profile.KubeadmDeploysKubeProxy() && !m.to.Profile.HasKubeProxy()
}

func (m move) changesCNI() bool {
	// A new image may have the name of an old one.
	sameImages := fmt.Sprint(m.from.Images.CNI.Images, m.from.Images.Own) == fmt.Sprint(m.to.Images.CNI.Images, m.to.Images.Own)
	return m.from.CNIObjects != m.to.CNIObjects || !sameImages || m.retiresKubeProxy()
}

func (m move) make(ctx context.Context) error {
	made := false
	for _, step := range []struct {
		needed bool
		make   func(context.Context) error
	}{{m.changesVersion(), m.upgradeKubernetes}, {m.changesCNI(), m.changeCNI}, {m.changesMode(), m.switchMode}} {
		if !step.needed {
			continue
		}
		if err := step.make(ctx); err != nil {
			return err
		}
		made = true
	}
	if !made {
		return errNothingToChange
	}
	return nil
}

var errNothingToChange = errors.New("the two profiles come to the same cluster")

// nodeByNode works on one node at a time.
func (m move) nodeByNode(ctx context.Context, work func(context.Context, cluster.Node) error) error {
	for _, node := range m.cluster.Nodes {
		var err error
		if m.drains {
			err = m.whileDrained(ctx, node, work)
		} else {
			err = work(ctx, node)
		}
		if err != nil {
			return fmt.Errorf("on %s: %w", node, err)
		}
	}
	return nil
}

func (m move) whileDrained(ctx context.Context, node cluster.Node, work func(context.Context, cluster.Node) error) error {
	m.watch.Act("draining " + node.Name)
	if err := m.kubectl(ctx, "drain", node.Name, "--ignore-daemonsets", "--delete-emptydir-data", "--timeout", drainTimeout.String()); err != nil {
		return err
	}
	if err := work(ctx, node); err != nil {
		return err
	}
	if err := m.kubectl(ctx, "uncordon", node.Name); err != nil {
		return err
	}
	// What was evicted must be running again, or the next drain could take the last of it.
	return health.AwaitPods(ctx, m.cluster, firstStartTimeout)
}

// kubectl runs the first control plane's own.
func (m move) kubectl(ctx context.Context, args ...string) error {
	_, err := m.cluster.Nodes[0].Run(ctx, append([]string{"kubectl", "--kubeconfig", "/etc/kubernetes/admin.conf"}, args...)...)
	return err
}
