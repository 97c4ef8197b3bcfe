package harness

import (
	"context"

	"github.com/onsi/ginkgo/v2"
	corev1 "k8s.io/api/core/v1"

	"github.com/netdrill/netdrill/fixtures"
	"github.com/netdrill/netdrill/framework/drill"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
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
	return w.env.create(ctx, fixtures.Service(w.workload.Name(), options...))
}

// CreateService creates a Service that selects no pods.
func (e *Env) CreateService(ctx context.Context, name string, options ...fixtures.ServiceOption) *Service {
	ginkgo.GinkgoHelper()
	return e.create(ctx, fixtures.Service(name, append(options, fixtures.SelectingLabels(nil))...))
}

func (e *Env) create(ctx context.Context, wanted *corev1.Service) *Service {
	ginkgo.GinkgoHelper()
	service, created, err := e.drill.CreateService(ctx, wanted)
	e.stopOn(err)
	return &Service{Created: created, env: e, service: service}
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

// WriteSlices lists the backends of a Service without a selector, with slices of its own for each group of them. A later call
// rewrites those slices, and must have at least as many groups.
func (s *Service) WriteSlices(ctx context.Context, groups ...model.Pods) history.Moment {
	ginkgo.GinkgoHelper()
	return s.env.caused(s.service.WriteSlices(ctx, groups...))
}

// WriteEndpoints lists them in an Endpoints object instead.
func (s *Service) WriteEndpoints(ctx context.Context, backends model.Pods) history.Moment {
	ginkgo.GinkgoHelper()
	return s.env.caused(s.service.WriteEndpoints(ctx, backends))
}

// FullName returns its name in the cluster's DNS.
func (s *Service) FullName() string {
	return s.env.Cluster.DNS.Domain.ServiceName(s.env.Namespace, s.name())
}

func (s *Service) name() string { return s.service.Current().Name }
