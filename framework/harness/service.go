package harness

import (
	"context"
	"fmt"
	"slices"

	"github.com/onsi/ginkgo/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"

	"github.com/netdrill/netdrill/fixtures"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/kube"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/profile"
)

// Service is a Service that the scenario made.
type Service struct {
	// Created is when the API server accepted it.
	Created history.Moment
	// Addressed is when it was seen to have its load-balancer address.
	Addressed history.Moment

	env     *Env
	spec    corev1.ServiceSpec
	current model.Service
}

// Expose creates a Service for a workload.
func (w *Workload) Expose(ctx context.Context, options ...fixtures.ServiceOption) *Service {
	ginkgo.GinkgoHelper()
	service := &Service{env: w.env}
	service.Created = service.create(ctx, fixtures.Service(w.spec.Name, options...))
	return service
}

func (s *Service) create(ctx context.Context, wanted *corev1.Service) history.Moment {
	ginkgo.GinkgoHelper()
	e := s.env
	e.requireHarmless(wanted)
	cause := e.begin("creating the Service " + wanted.Name)
	created, err := e.api.CoreV1().Services(e.Namespace).Create(ctx, wanted, metav1.CreateOptions{})
	e.Require(err, "create the Service "+wanted.Name)
	cause.At = history.Now()
	if got, want := len(created.Spec.IPFamilies), len(e.Cluster.Families()); got != want {
		e.stop(fmt.Sprintf("the Service %s has %d IP families, and the cluster should have %d", wanted.Name, got, want))
	}
	s.spec, s.current, e.services = created.Spec, kube.Service(created), append(e.services, s)
	return cause
}

// requireHarmless keeps a scenario from opening anything of an existing cluster to the outside.
func (e *Env) requireHarmless(service *corev1.Service) {
	ginkgo.GinkgoHelper()
	internal := service.Spec.Type == "" || service.Spec.Type == corev1.ServiceTypeClusterIP
	if !e.Cluster.Offers.OutsideHost && (!internal || len(service.Spec.ExternalIPs) > 0) {
		e.stop(fmt.Sprintf("on an existing cluster a Service may have only a cluster IP, so the scenario must say that it needs %s", profile.OutsideHost))
	}
}

// Delete deletes the Service, and leaves its pods.
func (s *Service) Delete(ctx context.Context) history.Moment {
	ginkgo.GinkgoHelper()
	e, name := s.env, s.current.Name
	cause := e.begin("deleting the Service " + name)
	e.Require(e.api.CoreV1().Services(e.Namespace).Delete(ctx, name, metav1.DeleteOptions{}), "delete the Service "+name)
	cause.At = history.Now()
	e.services = slices.DeleteFunc(e.services, func(other *Service) bool { return other == s })
	return cause
}

// Recreate creates a deleted Service again as it last was, at the same cluster IP and node ports.
func (s *Service) Recreate(ctx context.Context, options ...fixtures.ServiceOption) history.Moment {
	ginkgo.GinkgoHelper()
	wanted := &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: s.current.Name}, Spec: s.spec}
	for _, option := range options {
		option(wanted)
	}
	return s.create(ctx, wanted)
}

// Change edits the Service. what says how, as in "turning affinity on".
func (s *Service) Change(ctx context.Context, what string, options ...fixtures.ServiceOption) history.Moment {
	ginkgo.GinkgoHelper()
	cause := s.env.begin(what)
	services := s.env.api.CoreV1().Services(s.env.Namespace)
	err := retry.RetryOnConflict(retry.DefaultRetry, func() error {
		service, err := services.Get(ctx, s.current.Name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		for _, option := range options {
			option(service)
		}
		s.env.requireHarmless(service)
		if service, err = services.Update(ctx, service, metav1.UpdateOptions{}); err == nil {
			s.spec, s.current = service.Spec, kube.Service(service)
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
