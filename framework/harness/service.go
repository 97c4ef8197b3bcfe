package harness

import (
	"context"

	"github.com/onsi/ginkgo/v2"

	"github.com/netdrill/netdrill/fixtures"
	"github.com/netdrill/netdrill/framework/drill"
	"github.com/netdrill/netdrill/framework/history"
)

// Service is a Service that the scenario made.
type Service struct {
	// Created is when the API server accepted it.
	Created history.Moment
	// Addressed is when it was seen to have its load-balancer address.
	Addressed history.Moment

	env     *Env
	service *drill.Service
}

// Expose creates a Service for a workload.
func (w *Workload) Expose(ctx context.Context, options ...fixtures.ServiceOption) *Service {
	ginkgo.GinkgoHelper()
	service, created, err := w.env.drill.CreateService(ctx, fixtures.Service(w.workload.Name(), options...))
	w.env.stopOn(err)
	return &Service{Created: created, env: w.env, service: service}
}

// Delete deletes the Service, and leaves its pods.
func (s *Service) Delete(ctx context.Context) history.Moment {
	ginkgo.GinkgoHelper()
	return s.env.caused(s.service.Delete(ctx))
}

// Recreate creates a deleted Service again as it last was, at the same cluster IP and node ports.
func (s *Service) Recreate(ctx context.Context, options ...fixtures.ServiceOption) history.Moment {
	ginkgo.GinkgoHelper()
	return s.env.caused(s.service.Recreate(ctx, options...))
}

// Change edits the Service. what says how, as in "turning affinity on".
func (s *Service) Change(ctx context.Context, what string, options ...fixtures.ServiceOption) history.Moment {
	ginkgo.GinkgoHelper()
	return s.env.caused(s.service.Change(ctx, what, options...))
}

func (s *Service) name() string { return s.service.Current().Name }
