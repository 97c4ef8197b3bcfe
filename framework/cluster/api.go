package cluster

import (
	"sync"

	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/e2e-framework/klient"
)

// API is a client of the cluster's API server: typed, and through e2e-framework for objects of any kind.
type API struct {
	kubernetes.Interface
	klient.Client
}

// connecting is not the cluster's own, so that a cluster can be copied. Connecting sends no request.
var connecting sync.Mutex

// API returns the cluster's API client. It connects at the first call.
func (c *Cluster) API() (*API, error) {
	connecting.Lock()
	defer connecting.Unlock()
	if c.connect == nil {
		c.connect = sync.OnceValues(func() (*API, error) { return connect(c.Kubeconfig, c.Context) })
	}
	return c.connect()
}

// UseAPI gives the cluster a client in place of the one that its kubeconfig leads to. It must come before API.
func (c *Cluster) UseAPI(api *API) {
	c.connect = func() (*API, error) { return api, nil }
}

func connect(kubeconfig, context string) (*API, error) {
	// Not client-go's deferred loading, which falls back on the cluster that this process may be running in.
	file, err := (&clientcmd.ClientConfigLoadingRules{ExplicitPath: kubeconfig}).Load()
	if err != nil {
		return nil, err
	}
	config, err := clientcmd.NewNonInteractiveClientConfig(*file, context, &clientcmd.ConfigOverrides{}, nil).ClientConfig()
	if err != nil {
		return nil, err
	}
	config.QPS = -1                           // client-side throttling would be measured as the cluster's delay
	config.WarningHandler = rest.NoWarnings{} // of what scenarios and scripts do on purpose
	typed, err := kubernetes.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	generic, err := klient.New(config)
	if err != nil {
		return nil, err
	}
	return &API{typed, generic}, nil
}
