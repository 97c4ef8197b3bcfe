package kind

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"time"

	"golang.org/x/sync/errgroup"
	kind "sigs.k8s.io/kind/pkg/cluster"
	kindexec "sigs.k8s.io/kind/pkg/exec"

	"github.com/netdrill/netdrill/fixtures/agent/wire"
	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/internal/base/command"
	"github.com/netdrill/netdrill/internal/base/progress"
	"github.com/netdrill/netdrill/internal/provider/docker"
	"github.com/netdrill/netdrill/internal/provider/health"
)

// boot is a cluster on its way up. Each stage of Slot.Boot is one of its methods.
type boot struct {
	slot    *Slot
	log     *progress.Log
	spec    Spec
	machine wire.Machine
	cluster *cluster.Cluster
	subnets map[model.Family]netip.Prefix
	// apiBalancer stands before the control planes, if there are several.
	apiBalancer docker.Container
	// saveEvidence is called before an interrupted boot removes its nodes.
	saveEvidence func(*cluster.Cluster)
}

func (b *boot) network(ctx context.Context) error {
	if err := b.layBridge(ctx); err != nil {
		return err
	}
	if err := b.slot.seal().apply(ctx, b.spec.Images.Node); err != nil || !b.highlyAvailable() {
		return err
	}
	return b.startAPIBalancer(ctx)
}

func (b *boot) nodes(ctx context.Context) error {
	if err := errors.Join(os.MkdirAll(b.slot.dir, 0o700), os.Setenv("KIND_EXPERIMENTAL_DOCKER_NETWORK", b.slot.name)); err != nil {
		return err
	}
	nodeFiles, err := b.packNodeFiles()
	if err != nil {
		return err
	}
	hostnames := []string{b.cluster.Outside.Hostname}
	for _, node := range b.cluster.Nodes {
		hostnames = append(hostnames, node.Hostname)
	}
	if err := b.slot.confineImage(ctx, b.spec.Images.Node, nodeFiles, hostnames); err != nil {
		return err
	}
	created := make(chan error, 1)
	go func() {
		created <- kind.NewProvider(kind.ProviderWithDocker()).Create(b.slot.name,
			kind.CreateWithV1Alpha4Config(b.kindConfig()),
			kind.CreateWithKubeconfigPath(b.cluster.Kubeconfig),
			kind.CreateWithRetain(true),
		)
	}()
	select {
	case err := <-created:
		if failed := kindexec.RunErrorForError(err); failed != nil {
			return fmt.Errorf("%w\n%s", err, command.Tail(string(failed.Output)))
		} else if err != nil {
			return err
		}
		return b.locateNodes(ctx)
	case <-ctx.Done():
		b.saveEvidence(b.cluster)
		b.abandon(context.WithoutCancel(ctx), created)
		return context.Cause(ctx)
	}
}

func (b *boot) locateNodes(ctx context.Context) error {
	for i := range b.cluster.Nodes {
		node := &b.cluster.Nodes[i]
		if err := locate(ctx, b.cluster, &node.Host); err != nil {
			return err
		}
		for _, family := range b.cluster.Families() {
			node.Steered = append(node.Steered, nth(b.subnets[family], firstSteered+i))
		}
	}
	b.cluster.APIEndpoint = b.apiEndpoint()
	return nil
}

// abandon makes kind give up. Its Create takes no context, but fails once its containers are gone; until it has,
// it may still start another.
func (b *boot) abandon(ctx context.Context, created <-chan error) {
	ctx, cancel := cluster.WithTimeout(ctx, time.Minute)
	defer cancel()
	for ctx.Err() == nil {
		_ = b.slot.removeContainers(ctx) // Remove follows, and reports what remains
		select {
		case <-created: //nolint:errcheck // its failure is what we are waiting for
			return
		case <-time.After(time.Second):
		}
	}
}

func (b *boot) install(ctx context.Context) error {
	work, workCtx := errgroup.WithContext(ctx)
	for _, node := range b.cluster.Nodes {
		work.Go(func() error { return b.equipNode(workCtx, node) })
	}
	work.Go(func() error { return b.startOutside(workCtx) })
	work.Go(func() error { return b.configureDNS(workCtx) })
	work.Go(func() error { return b.labelZones(workCtx) })
	own := b.spec.Profile.OwnKubeProxy()
	if b.spec.Profile.HasKubeProxy() && !own {
		work.Go(func() error { return b.configureProxy(workCtx) })
	}
	if err := work.Wait(); err != nil {
		return err
	}
	if err := b.deploy(ctx); err != nil || !own {
		return err
	}
	return b.configureProxy(ctx) // only now are its image and its DaemonSet there
}

func (b *boot) prove(ctx context.Context) error {
	err := health.Attend(ctx, b.cluster, b.log, func(ctx context.Context) error {
		if err := health.AwaitPods(ctx, b.cluster, firstStartTimeout); err != nil {
			return err
		}
		if err := b.examineOwnProxy(ctx); err != nil {
			return err
		}
		return health.Prove(ctx, b.cluster)
	})
	if err != nil {
		return err
	}
	for i := range b.cluster.Nodes {
		node := &b.cluster.Nodes[i]
		if err := b.cluster.RunNodeSetup(ctx, *node); err != nil {
			return err
		}
		// Only now has the pod network made its devices.
		node.Addresses, err = node.CurrentAddresses(ctx)
		if err != nil {
			return err
		}
	}
	return nil
}
