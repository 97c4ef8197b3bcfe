package evidence

import (
	"context"
	"fmt"
	"path/filepath"

	"sigs.k8s.io/yaml"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/internal/base/atomicfile"
)

// collectObjects saves what is in one namespace. Nothing else of a user's own cluster belongs in a report.
func collectObjects(ctx context.Context, c *cluster.Cluster, namespace, dir string) error {
	api, err := c.API()
	if err != nil || namespace == "" {
		return err
	}
	core, discovery := api.CoreV1().RESTClient(), api.DiscoveryV1().RESTClient()
	for _, resource := range []string{"pods", "services", "events", "endpointslices"} {
		client := core
		if resource == "endpointslices" {
			client = discovery
		}
		text, err := client.Get().Namespace(namespace).Resource(resource).SetHeader("Accept", "application/json").DoRaw(ctx)
		if err == nil {
			text, err = yaml.JSONToYAML(text)
		}
		if err != nil {
			text = fmt.Appendf(nil, "not collected: %v\n", err)
		}
		if err := atomicfile.Write(filepath.Join(dir, "api", resource+".yaml"), text); err != nil {
			return err
		}
	}
	return nil
}
