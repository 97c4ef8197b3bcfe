package harness

import (
	"context"

	"github.com/onsi/ginkgo/v2"

	"github.com/netdrill/netdrill/framework/model"
)

// StartOutsideServer starts a backend that is no pod, on the outside host. place chooses one of three addresses, and no
// two scenarios may have the same.
func (e *Env) StartOutsideServer(ctx context.Context, name string, place int) model.Pod {
	ginkgo.GinkgoHelper()
	server, err := e.drill.StartOutsideServer(ctx, name, place)
	e.stopOn(err)
	return server
}
