// Package drilltest is a cluster in memory, for the unit tests of what plays drills: a fake API, and agents whose
// answers a test can script. It works on testing/synctest's clock.
package drilltest

import (
	"net/netip"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/kubernetes/fake"

	"github.com/netdrill/netdrill/fixtures/clients"
	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/profile"
)

// The cluster's nodes.
const (
	Worker  = "worker"
	Worker2 = "worker2"
)

// Behaviour is how a node treats probes.
type Behaviour int

// The behaviours.
const (
	// Healthy routes each request to a backend that the API has as ready.
	Healthy Behaviour = iota
	// Stale routes by the API as it was when the node became stale.
	Stale
	// Dropping lets each request time out.
	Dropping
	// Silent reports no probes.
	Silent
)

// Cluster has two workers, each with its clients.
type Cluster struct {
	*cluster.Cluster
	Clientset *fake.Clientset

	mu    sync.Mutex
	nodes map[string]*node
	// made counts the pods and Services, to give each a name and an address of its own.
	made int
}

// New returns a healthy cluster, whose proxies follow each change at once.
func New() (*Cluster, error) {
	p, err := profile.Load(profile.Default)
	if err != nil {
		return nil, err
	}
	p.KnownDeviations = nil
	c := &Cluster{
		Cluster: &cluster.Cluster{
			Name: "test", Kubernetes: "v1.37.2", Profile: p, ClientNamespace: clients.Namespace,
			Offers: cluster.Offers{NodeShell: true, SharedClock: true, Dedicated: true},
		},
		Clientset: fake.NewClientset(),
		nodes:     map[string]*node{},
	}
	c.UseAPI(&cluster.API{Interface: c.Clientset})
	c.addControllers()
	for i, name := range []string{Worker, Worker2} {
		if err := c.addNode(name, netip.AddrFrom4([4]byte{192, 0, 2, byte(i + 1)})); err != nil {
			return nil, err
		}
	}
	return c, nil
}

func (c *Cluster) addNode(name string, address netip.Addr) error {
	client := c.newPod(clients.Namespace, name, clients.PodLabels())
	c.nodes[name] = &node{cluster: c, address: address, podAddress: cluster.PodAddresses(client)[0]}
	host := cluster.Host{Name: name, Address: address, Addresses: []netip.Addr{address}}
	host.SetMachine(c.nodes[name])
	c.Nodes = append(c.Nodes, cluster.Node{Host: host})
	return c.Clientset.Tracker().Add(client)
}

// Behave sets how a node treats probes from now on.
func (c *Cluster) Behave(name string, behaviour Behaviour) {
	known := c.objects()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.nodes[name].behaviour = behaviour
	c.nodes[name].known = known
}

// Namespaces returns those that drills have made and not removed.
func (c *Cluster) Namespaces() []corev1.Namespace {
	return list[*corev1.NamespaceList](c, "namespaces", "Namespace").Items
}
