package harness

import (
	"context"

	"github.com/onsi/ginkgo/v2"

	"github.com/netdrill/netdrill/fixtures"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
)

// Services are several that a scenario treats alike.
type Services []*Service

// Change edits each. The cause takes effect when the last edit does.
func (all Services) Change(ctx context.Context, what string, options ...fixtures.ServiceOption) history.Moment {
	ginkgo.GinkgoHelper()
	cause := all[0].Change(ctx, what, options...)
	for _, service := range all[1:] {
		cause = service.Change(ctx, what, options...).Following(cause)
	}
	return cause
}

// ClusterIP returns each one's cluster IP, at its port for each protocol.
func (all Services) ClusterIP(protocols ...model.Protocol) (targets Targets) {
	ginkgo.GinkgoHelper()
	for _, service := range all {
		targets = append(targets, service.ClusterIP(protocols...)...)
	}
	return targets
}

// NodePorts returns each one's node port for each protocol, on every node.
func (all Services) NodePorts(protocols ...model.Protocol) (targets Targets) {
	ginkgo.GinkgoHelper()
	for _, service := range all {
		targets = append(targets, service.NodePorts(protocols...)...)
	}
	return targets
}
