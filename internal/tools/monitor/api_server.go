package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/keyutil"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/internal/provider/image"
)

// startAPIServer runs Kubernetes' own, with etcd, on loopback. Nothing acts on what is written there, so it can hold thousands
// of nodes. stop must be called even after an error.
func startAPIServer(ctx context.Context, programs image.APIServer, dir string) (c *cluster.Cluster, stop func(), err error) {
	stop = func() {}
	store, noStore := freeAddress(ctx)
	peers, noPeers := freeAddress(ctx)
	address, noAddress := freeAddress(ctx)
	key, noKey := keyutil.MakeEllipticPrivateKeyPEM()
	token := rand.Text()
	file := func(name string) string { return filepath.Join(dir, name) }
	c = &cluster.Cluster{Kubeconfig: file("kubeconfig")}
	err = errors.Join(noStore, noPeers, noAddress, noKey,
		os.WriteFile(file("accounts.key"), key, 0o600),
		os.WriteFile(file("tokens.csv"), []byte(token+",admin,admin,system:masters\n"), 0o600),
		clientcmd.WriteToFile(clientcmdapi.Config{
			CurrentContext: "own",
			Contexts:       map[string]*clientcmdapi.Context{"own": {Cluster: "own", AuthInfo: "own"}},
			Clusters:       map[string]*clientcmdapi.Cluster{"own": {Server: "https://" + address.String(), InsecureSkipTLSVerify: true}},
			AuthInfos:      map[string]*clientcmdapi.AuthInfo{"own": {Token: token}},
		}, c.Kubeconfig))
	if err != nil {
		return nil, stop, err
	}

	storeURL := "http://" + store.String()
	etcd, err := startDaemon(ctx, dir, programs.Etcd, "--data-dir="+file("etcd"), "--unsafe-no-fsync",
		"--listen-client-urls="+storeURL, "--advertise-client-urls="+storeURL, "--listen-peer-urls=http://"+peers.String())
	if err != nil {
		return nil, stop, err
	}
	server, err := startDaemon(ctx, dir, programs.Server, "--etcd-servers="+storeURL, "--cert-dir="+dir, "--token-auth-file="+file("tokens.csv"),
		"--bind-address="+address.Addr().String(), fmt.Sprint("--secure-port=", address.Port()), "--authorization-mode=RBAC",
		"--advertise-address=192.0.2.1", "--endpoint-reconciler-type=none", "--service-cluster-ip-range=198.51.100.0/24",
		"--service-account-issuer=netdrill.test", "--service-account-key-file="+file("accounts.key"),
		"--service-account-signing-key-file="+file("accounts.key"), "--disable-admission-plugins=ServiceAccount")
	if err != nil {
		return nil, etcd.stop, err
	}
	stop = func() {
		server.stop()
		etcd.stop()
	}
	api, err := c.API()
	if err != nil {
		return nil, stop, err
	}
	return c, stop, server.explain(cluster.Await(ctx, "the API server", func(ctx context.Context) error {
		return api.Discovery().RESTClient().Get().AbsPath("/readyz").Do(ctx).Error()
	}))
}
