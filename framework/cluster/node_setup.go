package cluster

import (
	"context"
	"fmt"
)

// RunNodeSetup runs the profile's nodeSetup scripts for one node.
func (c *Cluster) RunNodeSetup(ctx context.Context, node Node) error {
	ctx, cancel := WithTimeout(ctx, SetupTimeout)
	defer cancel()
	for i, setup := range c.Profile.NodeSetup {
		if !setup.AppliesTo(node.Name) {
			continue
		}
		if _, err := node.Shell(ctx, setup.Run); err != nil {
			return fmt.Errorf("nodeSetup item %d on %s: %w", i+1, node, err)
		}
	}
	return nil
}
