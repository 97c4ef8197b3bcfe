package kind

import (
	"context"
	"errors"
	"fmt"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/diagnosis/evidence"
	"github.com/netdrill/netdrill/internal/provider"
)

// bootEvidence is the state of a cluster that did not come up.
type bootEvidence struct {
	dir       string
	collected bool
	// incomplete says what could not be written.
	incomplete error
}

// collect saves the evidence once, even if ctx has ended. There is none without a cluster, or once the engine is lost.
func (e *bootEvidence) collect(ctx context.Context, c *cluster.Cluster) {
	_, engineLost := errors.AsType[provider.LostError](context.Cause(ctx))
	if e.collected || c == nil || engineLost {
		return
	}
	e.collected = true
	e.incomplete = evidence.Collect(context.WithoutCancel(ctx), c, c.Profile.CNI.TargetNamespace(), e.dir)
}

// explain adds to an error where the evidence is.
func (e *bootEvidence) explain(err error) error {
	return errors.Join(fmt.Errorf("%w\n  evidence: %s", err, e.dir), e.incomplete)
}
