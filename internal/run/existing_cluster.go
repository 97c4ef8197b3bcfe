package run

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/netdrill/netdrill/internal/provider/existing"
	"github.com/netdrill/netdrill/internal/provider/health"
	"github.com/netdrill/netdrill/internal/report"
)

// survey says which cluster is about to be used, before the first request to it, and then only reads.
func (r *run) survey(ctx context.Context) (err error) {
	r.log.Printf("using the existing cluster of the context %q, at %s", r.Existing.Context, r.server)
	if r.cluster, err = existing.Survey(ctx, r.Existing, r.profile); err != nil {
		return fmt.Errorf("the context %q: %w", r.Existing.Context, err)
	}
	r.profile = r.cluster.Profile
	r.log.Printf("its pods go on %s, in new namespaces with the label %s", strings.Join(r.cluster.NodeNames(), ", "), health.RunSelector(r.cluster))
	return nil
}

func (r *run) enter(ctx context.Context) error {
	began := time.Now()
	err := r.log.Step("start the clients", func() error { return existing.Enter(ctx, r.cluster, r.Existing) })
	return r.booted(ctx, report.Boot{Seconds: report.Seconds(time.Since(began)), Reused: true}, err)
}

func (r *run) leave(ctx context.Context) error {
	return r.log.Step("remove this run's namespaces", func() error { return existing.Leave(ctx, r.cluster) })
}
