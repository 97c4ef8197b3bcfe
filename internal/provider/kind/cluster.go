package kind

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/netdrill/netdrill/fixtures/agent/wire"
	"github.com/netdrill/netdrill/fixtures/clients"
	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/kube"
	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/base/cache"
	"github.com/netdrill/netdrill/internal/base/progress"
	"github.com/netdrill/netdrill/internal/provider/docker"
	"github.com/netdrill/netdrill/internal/provider/health"
	"github.com/netdrill/netdrill/internal/provider/image"
)

const (
	bootTimeout = 10 * time.Minute
	// firstStartTimeout allows for a CNI that compiles its data plane, on every node at once.
	firstStartTimeout = 5 * time.Minute
	// reuseTimeout is how long a kept cluster gets to prove itself. Booting another takes little longer.
	reuseTimeout = 30 * time.Second
	// dnsReplicas is how many kubeadm runs.
	dnsReplicas = 2
)

// Spec is all that decides what a cluster is like.
type Spec struct {
	// Profile has the exact version of Kubernetes.
	Profile profile.Profile
	Images  image.Set
	Engine  docker.Engine
	// CNIObjects is what renderCNI returned.
	CNIObjects string
	// APIBalancer names HAProxy's image in the engine, for a profile with several control planes.
	APIBalancer string
	// KubeProxyImage names the profile's own, which is among the images.
	KubeProxyImage string
	// NodeFiles is what digestNodeFiles returned.
	NodeFiles string
}

func (s Spec) fingerprint() string {
	s.Profile.KnownDeviations = nil  // they change only verdicts
	s.Profile.BackgroundServices = 0 // they come and go with each run
	return cache.Key(fmt.Sprintf("%+v", s), confineScript)
}

// Boot replaces whatever is in the slot with a new cluster, and returns once that has proven itself.
// After an error the remains are left for evidence; Remove clears them away. Only an interrupt while kind is at
// work removes the nodes, and saveEvidence is called before that.
func (s *Slot) Boot(
	ctx context.Context, log *progress.Log, spec Spec, machine wire.Machine, saveEvidence func(*cluster.Cluster),
) (*cluster.Cluster, error) {
	ctx, cancel := cluster.WithTimeout(ctx, bootTimeout)
	defer cancel()
	if err := s.Remove(ctx); err != nil {
		return nil, err
	}
	b := &boot{slot: s, log: log, spec: spec, machine: machine, cluster: s.describe(spec), saveEvidence: saveEvidence}
	type stage struct {
		name string
		run  func(context.Context) error
	}
	stages := []stage{{"create and seal the network", b.network}, {"boot the nodes", b.nodes}}
	if b.highlyAvailable() {
		stages = append(stages, stage{"join the other control planes", b.joinControlPlanes})
	}
	for _, stage := range append(stages, stage{"install the pod network and the clients", b.install}, stage{"prove the cluster ready", b.prove}) {
		if err := log.Step(stage.name, func() error { return stage.run(ctx) }); err != nil {
			return b.cluster, err
		}
	}
	return b.cluster, s.writeKept(spec, b.cluster)
}

// Reuse returns the cluster that an earlier run kept, if it is as spec says and still works.
func (s *Slot) Reuse(ctx context.Context, spec Spec) (*cluster.Cluster, error) {
	found, err := readKept(s.dir)
	if err != nil {
		return nil, err
	}
	if found.Fingerprint != spec.fingerprint() {
		return nil, ErrSpecDiffers
	}
	c := found.Cluster
	c.Profile.KnownDeviations = spec.Profile.KnownDeviations
	c.Profile.BackgroundServices = spec.Profile.BackgroundServices
	for _, node := range c.Nodes {
		if running, _ := node.Machine().Running(ctx); !running {
			return nil, fmt.Errorf("%s is not running", node)
		}
	}
	ctx, cancel := cluster.WithTimeout(ctx, reuseTimeout)
	defer cancel()
	// Again, as a firewall's reload flushes every rule on the host.
	if err := s.seal().apply(ctx, spec.Images.Node); err != nil {
		return nil, err
	}
	if err := kube.ClearRun(ctx, c); err != nil {
		return nil, err
	}
	return c, health.Prove(ctx, c)
}

// describe returns the cluster as far as it is known before it boots.
func (s *Slot) describe(spec Spec) *cluster.Cluster {
	host := func(name string) cluster.Host { return cluster.Host{Name: name, Hostname: s.name + "-" + name} }
	c := &cluster.Cluster{
		Name: s.name, Kubernetes: spec.Profile.Kubernetes, Kubeconfig: s.file("kubeconfig"), Profile: spec.Profile,
		AgentImage: spec.Images.Agent.Name, HAProxyImage: spec.APIBalancer, Outside: host("outside"),
		Offers: offers(spec.Engine), ClientNamespace: clients.Namespace, KnownDNSReplicas: dnsReplicas,
	}
	for i, name := range spec.Profile.Nodes.ControlPlaneNames() {
		node := cluster.Node{Host: host(name), ControlPlane: true}
		if i > 0 { // kind makes it as one more worker
			node.Hostname = host(fmt.Sprint("worker", spec.Profile.Nodes.Workers+i)).Hostname
		}
		c.Nodes = append(c.Nodes, node)
	}
	for _, name := range spec.Profile.Nodes.WorkerNames() {
		c.Nodes = append(c.Nodes, cluster.Node{Host: host(name)})
	}
	for i, node := range c.Nodes {
		c.Nodes[i].Zone = spec.Profile.ZoneOf(node.Name)
		c.Nodes[i].Family = spec.Profile.MainFamily()
		c.Nodes[i].ProxyProcess = spec.Profile.Proxy().Process
	}
	Attach(c)
	return c
}

// Remove removes the slot's containers, node image, seal, network and files, whichever of them exist.
func (s *Slot) Remove(ctx context.Context) error {
	if err := errors.Join(s.removeContainers(ctx), os.RemoveAll(s.dir)); err != nil {
		return err
	}
	if err := s.removeNodeImage(ctx); err != nil {
		return err
	}
	// The network goes last, because it is the record that there is anything to remove.
	networks, err := docker.List(ctx, "network", "ls", "--quiet", "--filter", "label="+clusterLabel+"="+s.name)
	if err != nil || len(networks) == 0 {
		return err
	}
	tools, err := docker.Docker("network", "inspect", "--format", fmt.Sprintf("{{index .Labels %q}}", toolsLabel), s.name).Output(ctx)
	if err != nil {
		return err
	}
	if err := s.seal().lift(ctx, tools); err != nil {
		return err
	}
	return docker.Docker("network", "rm", s.name).Run(ctx)
}

func (s *Slot) removeContainers(ctx context.Context) error {
	return errors.Join(docker.RemoveLabelled(ctx, kindLabel+"="+s.name), docker.RemoveLabelled(ctx, clusterLabel+"="+s.name))
}
