package kind

import (
	"context"
	"fmt"
	"os"
	"slices"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/internal/provider/docker"
	"github.com/netdrill/netdrill/internal/provider/health"
)

// nextRelease is the folder in which a node has the programs that it is to be upgraded to.
const nextRelease = "/var/netdrill-next-release"

// packRelease writes an archive of a node image's programs, and of the images that it holds, to standard output.
const packRelease = `mkdir /release; cd /release
containerd > /dev/null 2>&1 &
timeout 60 sh -c 'until ctr version > /dev/null 2>&1; do sleep 0.2; done'
ctr --namespace k8s.io images export images.tar $(ctr --namespace k8s.io images list --quiet | grep --invert-match ^sha256:) >&2
tar --create images.tar --directory /usr/bin kubeadm kubelet kubectl`

const unpackRelease = `mkdir --parents "$0"; cd "$0"; tar --extract; ctr --namespace k8s.io images import images.tar; rm images.tar`

// supplyKubernetes gives the nodes what a package manager and a registry would, out of the newer node image.
func (u *Upgrade) supplyKubernetes(ctx context.Context) error {
	archive, err := os.Create(u.slot.file("release.tar"))
	if err != nil {
		return err
	}
	defer os.Remove(archive.Name())
	defer archive.Close()
	pack := docker.Docker("run", "--rm", "--name", u.slot.name+"-release", "--label", clusterLabel+"="+u.slot.name, "--network", "none",
		"--security-opt", "seccomp=unconfined", "--entrypoint", "bash", u.after.Images.Node, "-ec", packRelease)
	if err := pack.RunInto(ctx, archive); err != nil {
		return err
	}
	loading, ctx := errgroup.WithContext(ctx)
	for _, node := range u.cluster.Nodes {
		loading.Go(func() error { return feed(ctx, node.Host, archive.Name(), "sh", "-ec", unpackRelease, nextRelease) })
	}
	return loading.Wait()
}

// upgradeKubernetes follows "Upgrading kubeadm clusters": the control planes, then their kubelets, and then each worker.
func (m move) upgradeKubernetes(ctx context.Context) error {
	controlPlanes := slices.DeleteFunc(slices.Clone(m.cluster.Nodes), func(node cluster.Node) bool { return !node.ControlPlane })
	for i, node := range controlPlanes {
		args := []string{"node"}
		if i == 0 {
			args = []string{"apply", m.to.Profile.Kubernetes, "--yes", "--allow-experimental-upgrades"} // a build of one's own is a pre-release
		}
		if err := m.kubeadmUpgrade(ctx, node, args...); err != nil {
			return err
		}
	}
	if err := m.holdSkewed(ctx, "every kubelet"); err != nil {
		return err
	}
	for _, node := range controlPlanes {
		if err := m.whileDrained(ctx, node, m.upgradeKubelet); err != nil {
			return fmt.Errorf("on %s: %w", node, err)
		}
	}
	for i, node := range m.cluster.Workers() {
		if i == 1 {
			if err := m.holdSkewed(ctx, "all the workers but one"); err != nil {
				return err
			}
		}
		if err := m.kubeadmUpgrade(ctx, node, "node"); err != nil {
			return err
		}
		if err := m.whileDrained(ctx, node, m.upgradeKubelet); err != nil {
			return fmt.Errorf("on %s: %w", node, err)
		}
	}
	return nil
}

func (m move) kubeadmUpgrade(ctx context.Context, node cluster.Node, args ...string) error {
	m.watch.Act(fmt.Sprintf("kubeadm upgrade %s on %s", args[0], node))
	// A container fails kubeadm's checks of a machine, which kind's boot skips too. Its trial Job needs the real pause image, which a
	// built node lacks, and shows less than the traffic's baseline has.
	const script = `mv "$1/kubeadm" /usr/bin; shift; kubeadm upgrade "$@" --ignore-preflight-errors SystemVerification,CreateJob`
	_, err := node.Shell(ctx, script, append([]string{nextRelease}, args...)...)
	return err
}

// holdSkewed waits for the add-ons that kubeadm is rolling out, and then has the traffic judge the mix of versions.
func (m move) holdSkewed(ctx context.Context, behind string) error {
	if m.from.Profile.HasKubeProxy() {
		if err := m.cluster.AwaitKubeProxyRollout(ctx); err != nil {
			return err
		}
	}
	if err := health.AwaitPods(ctx, m.cluster, cluster.SetupTimeout); err != nil {
		return err
	}
	m.watch.Act(fmt.Sprintf("holding with the control plane at %s, and %s at %s", m.to.Profile.Kubernetes, behind, m.from.Profile.Kubernetes))
	return m.watch.Settle(ctx)
}

func (m move) upgradeKubelet(ctx context.Context, node cluster.Node) error {
	api, err := m.cluster.API()
	if err != nil {
		return err
	}
	m.watch.Act("upgrading kubelet on " + node.Name)
	if _, err := node.Shell(ctx, `mv "$1"/{kubelet,kubectl} /usr/bin; systemctl daemon-reload; systemctl restart kubelet`, nextRelease); err != nil {
		return err
	}
	return cluster.Await(ctx, "the new kubelet", func(ctx context.Context) error {
		object, err := api.CoreV1().Nodes().Get(ctx, node.Name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		if got, ready := object.Status.NodeInfo.KubeletVersion, cluster.NodeCondition(object).Status; got != m.to.Profile.Kubernetes || ready != "True" {
			return fmt.Errorf("the node has %s, and Ready=%s", got, ready)
		}
		return nil
	})
}

// restoreAddOns sets CoreDNS and kube-proxy as a boot does, which kubeadm has undone, and scenarios rely on.
func (m move) restoreAddOns(ctx context.Context) error {
	b := &boot{cluster: m.cluster, spec: m.to}
	if err := b.configureDNS(ctx); err != nil {
		return err
	}
	if err := m.kubectl(ctx, "--namespace", metav1.NamespaceSystem, "rollout", "status", "deployment/coredns", "--timeout", cluster.SetupTimeout.String()); err != nil {
		return err
	}
	if !m.to.Profile.KubeadmDeploysKubeProxy() {
		return nil
	}
	if err := b.configureProxy(ctx); err != nil {
		return err
	}
	return m.cluster.AwaitKubeProxyRollout(ctx)
}
