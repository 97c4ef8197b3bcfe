package harness

import (
	"context"

	"github.com/onsi/ginkgo/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"

	"github.com/netdrill/netdrill/fixtures"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
)

// Service is a Service that the scenario made.
type Service struct {
	// Created is when the API server accepted it.
	Created history.Moment

	env     *Env
	current model.Service
}

// Expose creates a Service for a workload.
func (w *Workload) Expose(ctx context.Context, options ...fixtures.ServiceOption) *Service {
	ginkgo.GinkgoHelper()
	e, wanted := w.env, fixtures.Service(w.spec.Name, options...)
	cause := e.begin(history.Action, "creating the Service "+wanted.Name)
	created, err := e.api.CoreV1().Services(e.Namespace).Create(ctx, wanted, metav1.CreateOptions{})
	e.Require(err, "create the Service "+wanted.Name)
	cause.At = history.Now()
	service := &Service{Created: cause, env: e, current: modelService(created)}
	e.services = append(e.services, service)
	return service
}

// Change edits the Service. what says how, as in "turning affinity on".
func (s *Service) Change(ctx context.Context, what string, options ...fixtures.ServiceOption) history.Moment {
	ginkgo.GinkgoHelper()
	cause := s.env.begin(history.Action, what)
	services := s.env.api.CoreV1().Services(s.env.Namespace)
	err := retry.RetryOnConflict(retry.DefaultRetry, func() error {
		service, err := services.Get(ctx, s.current.Name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		for _, option := range options {
			option(service)
		}
		if service, err = services.Update(ctx, service, metav1.UpdateOptions{}); err == nil {
			s.current = modelService(service)
		}
		return err
	})
	s.env.Require(err, "change the Service "+s.current.Name)
	cause.At = history.Now()
	return cause
}

// state returns what the model needs to know, with the Services as the scenario last left them.
func (e *Env) state(pods model.Pods) model.State {
	state := model.State{Namespace: e.Namespace, Pods: pods}
	for _, node := range e.Cluster.Nodes {
		state.Nodes = append(state.Nodes, model.Node{Name: node.Name, Addresses: node.Addresses})
	}
	for _, service := range e.services {
		state.Services = append(state.Services, service.current)
	}
	return state
}
