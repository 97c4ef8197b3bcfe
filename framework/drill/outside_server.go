package drill

import (
	"context"
	"fmt"
	"io"
	"net/netip"
	"strings"

	"github.com/netdrill/netdrill/fixtures"
	"github.com/netdrill/netdrill/fixtures/clients"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/profile"
)

// StartOutsideServer starts a backend on the outside host, until the drill ends. place chooses among the addresses that
// host has for servers, and no two scenarios may have the same.
func (d *Drill) StartOutsideServer(ctx context.Context, name string, place int) (model.Pod, error) {
	if !d.Cluster.Offers.OutsideHost {
		return model.Pod{}, fmt.Errorf("this cluster has no hosts beside its nodes, so the scenario must say that it needs %s", profile.OutsideHost)
	}
	var addresses []netip.Addr
	var hosts []string
	for _, family := range d.Cluster.Families() {
		servers := d.Cluster.SpareIn(family).Servers
		if place >= len(servers) {
			return model.Pod{}, fmt.Errorf("the outside host has room for %d servers", len(servers))
		}
		addresses = append(addresses, servers[place])
		hosts = append(hosts, servers[place].String())
	}
	server := model.Pod{
		Name: name, UID: d.Namespace + "/" + name, Ready: true, HostNetwork: true,
		Address: model.IPv4.First(addresses...), IPv6: model.IPv6.First(addresses...),
	}

	d.Act("starting " + name + " outside the cluster")
	// Its input is ours to close, so it ends even if this process is killed.
	input, keepAlive := io.Pipe()
	ended := make(chan error, 1)
	go func() {
		ended <- d.Cluster.Outside.Machine().Stream(context.WithoutCancel(ctx), input, io.Discard,
			"env", "POD_NAME="+server.Name, "POD_UID="+server.UID, "POD_NAMESPACE="+d.Namespace, "APP="+name,
			clients.Program, "serve", "--until-input-ends", "--hosts", strings.Join(hosts, ","),
			fmt.Sprint("--http=:", fixtures.HTTPPort), fmt.Sprint("--tcp=:", fixtures.TCPPort), fmt.Sprint("--udp=:", fixtures.UDPPort))
	}()
	d.OnCleanUp(func(ctx context.Context) error {
		_ = keepAlive.Close() // a pipe's Close cannot fail
		select {
		case err := <-ended:
			return couldNot("run "+name+" outside the cluster", err)
		case <-ctx.Done():
			return couldNot("stop "+name, context.Cause(ctx))
		}
	})
	return server, nil
}
