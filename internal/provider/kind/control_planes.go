package kind

import (
	"context"
	"fmt"
	"net/netip"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/internal/base/manifest"
	"github.com/netdrill/netdrill/internal/provider/docker"
)

// Given several control planes, kind starts a balancer whose image must come from a registry. So kind boots one, and
// the others as workers, and kubeadm then joins those again as control planes behind HAProxy.

func (b *boot) highlyAvailable() bool { return len(b.laterControlPlanes()) > 0 }

func (b *boot) laterControlPlanes() []cluster.Node {
	return b.cluster.Nodes[1 : len(b.cluster.Nodes)-len(b.cluster.Workers())]
}

// apiEndpoint returns where the nodes reach the API.
func (b *boot) apiEndpoint() netip.AddrPort {
	if b.highlyAvailable() {
		return netip.AddrPortFrom(nth(b.subnets[model.IPv4], apiBalancer), cluster.APIServerPort)
	}
	return netip.AddrPortFrom(b.cluster.Nodes[0].AddressIn(b.cluster.MainFamily()), cluster.APIServerPort)
}

// Connections to a lost API server are closed, or their clients would wait 45 s to find out.
const apiBalancerConfig = `global
	maxconn 2000
defaults
	mode tcp
	timeout connect 1s
	timeout check 5s
	timeout client 1h
	timeout server 1h
	option redispatch 1
listen api
	bind :{{.Port}}
	option httpchk GET /readyz
	default-server check check-ssl verify none inter 1s fall 3 rise 1 on-marked-down shutdown-sessions
{{- range .Servers}}
	server {{.}} {{.}}:{{$.Port}}
{{- end}}
`

// startAPIBalancer must run before the nodes exist, so it lists every address that one will get. Its checks find
// those that turn out to be control planes.
func (b *boot) startAPIBalancer(ctx context.Context) error {
	const firstNode = 2 // after the gateway
	servers := make([]netip.Addr, len(b.cluster.Nodes))
	for i := range servers {
		servers[i] = nth(b.subnets[model.IPv4], firstNode+i)
	}
	config, err := manifest.Render(apiBalancerConfig, struct {
		Port    int
		Servers []netip.Addr
	}{cluster.APIServerPort, servers})
	if err != nil {
		return err
	}
	b.apiBalancer, err = balancers{b.cluster}.start(ctx, "api", config,
		"--ip", b.apiEndpoint().Addr().String(), "--publish", fmt.Sprint("127.0.0.1::", cluster.APIServerPort))
	return err
}

// joinControlPlanes adds them one at a time, as etcd takes only one new member at once.
func (b *boot) joinControlPlanes(ctx context.Context) error {
	if err := b.pointKubeconfigAtBalancer(ctx); err != nil {
		return err
	}
	api, err := b.cluster.API()
	if err != nil {
		return err
	}
	first := b.cluster.Nodes[0]
	token, err := first.Run(ctx, "kubeadm", "token", "create")
	if err != nil {
		return err
	}
	keys, err := first.Shell(ctx, "cd /etc/kubernetes; tar --create pki/{ca,sa,front-proxy-ca,etcd/ca}.* | base64")
	if err != nil {
		return err
	}
	for _, node := range b.laterControlPlanes() {
		if _, err := node.Run(ctx, "kubeadm", "reset", "--force"); err != nil {
			return err
		}
		if err := api.CoreV1().Nodes().Delete(ctx, node.Name, metav1.DeleteOptions{}); err != nil {
			return err
		}
		unpack := docker.Exec(node.Hostname, "sh", "-ec", "base64 --decode | tar --extract --directory /etc/kubernetes")
		if err := unpack.WithInput(strings.NewReader(keys)).Run(ctx); err != nil {
			return err
		}
		if _, err := node.Run(ctx, "kubeadm", "join", b.apiEndpoint().String(), "--control-plane", "--node-name", node.Name,
			"--token", token, "--discovery-token-unsafe-skip-ca-verification", "--skip-phases", "preflight"); err != nil {
			return err
		}
	}
	return nil
}

// pointKubeconfigAtBalancer lets the suite itself outlive the first control plane, at which kind points it.
func (b *boot) pointKubeconfigAtBalancer(ctx context.Context) error {
	published, err := docker.Docker("port", b.apiBalancer.Name, fmt.Sprint(cluster.APIServerPort)).Output(ctx)
	if err != nil {
		return err
	}
	config, err := clientcmd.LoadFromFile(b.cluster.Kubeconfig)
	if err != nil {
		return err
	}
	for _, entry := range config.Clusters {
		entry.Server = "https://" + published
	}
	return clientcmd.WriteToFile(*config, b.cluster.Kubeconfig)
}
