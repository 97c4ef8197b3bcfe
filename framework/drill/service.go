package drill

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/util/retry"

	"github.com/netdrill/netdrill/fixtures"
	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/kube"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/profile"
)

// Service is a Service in the drill's own namespace. Each change returns a cause that takes effect when the API server
// accepts it.
type Service struct {
	drill *Drill
	// object is as the API server last returned it.
	object *corev1.Service
	// written are the endpoints that the caller has listed for it.
	written []model.Endpoint
}

// CreateService creates a Service, which State then has. It must have every IP family of the cluster.
func (d *Drill) CreateService(ctx context.Context, wanted *corev1.Service) (*Service, history.Moment, error) {
	s := &Service{drill: d}
	cause, err := s.create(ctx, wanted)
	return s, cause, err
}

// Current returns the Service as the caller last left it.
func (s *Service) Current() model.Service {
	service := kube.Service(s.object)
	service.Written = s.written
	return service
}

func (s *Service) client() typedcorev1.ServiceInterface {
	return s.drill.API.CoreV1().Services(s.drill.Namespace)
}

func (s *Service) create(ctx context.Context, wanted *corev1.Service) (history.Moment, error) {
	d := s.drill
	if err := d.checkExposure(wanted); err != nil {
		return history.Moment{}, err
	}
	cause := d.Act("creating the Service " + wanted.Name)
	created, err := s.client().Create(ctx, wanted, metav1.CreateOptions{})
	if err != nil {
		return cause, couldNot("create the Service "+wanted.Name, err)
	}
	cause.At = history.Now()
	if got, want := len(created.Spec.IPFamilies), len(d.Cluster.Families()); got < want && created.Spec.Type != corev1.ServiceTypeExternalName {
		return cause, fmt.Errorf("the Service %s has %d IP families, and the cluster should have %d", wanted.Name, got, want)
	}
	s.object = created
	d.services = append(d.services, s)
	return cause, nil
}

// checkExposure keeps a drill from opening a user's own cluster further than they allow.
func (d *Drill) checkExposure(service *corev1.Service) error {
	for needed, asked := range map[profile.Capability]bool{
		profile.NodePorts:    service.Spec.Type == corev1.ServiceTypeNodePort,
		profile.LoadBalancer: service.Spec.Type == corev1.ServiceTypeLoadBalancer,
		profile.OutsideHost:  len(service.Spec.ExternalIPs) > 0,
	} {
		if asked && !d.Cluster.Offers.Allow(needed) {
			return fmt.Errorf("this cluster may not expose %s like that, so the scenario must say that it needs %s", service.Name, needed)
		}
	}
	return nil
}

// Delete deletes the Service, and leaves its pods.
func (s *Service) Delete(ctx context.Context) (history.Moment, error) {
	name := s.object.Name
	cause := s.drill.Act("deleting the Service " + name)
	if err := s.client().Delete(ctx, name, metav1.DeleteOptions{}); err != nil {
		return cause, couldNot("delete the Service "+name, err)
	}
	cause.At = history.Now()
	s.drill.services = slices.DeleteFunc(s.drill.services, func(other *Service) bool { return other == s })
	return cause, nil
}

// Recreate creates a deleted Service again as it last was, at the same cluster IP and node ports.
func (s *Service) Recreate(ctx context.Context, options ...fixtures.ServiceOption) (history.Moment, error) {
	wanted := &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: s.object.Name}, Spec: *s.object.Spec.DeepCopy()}
	for _, option := range options {
		option(wanted)
	}
	return s.create(ctx, wanted)
}

// Change edits the Service. what says how, as in "turning affinity on".
func (s *Service) Change(ctx context.Context, what string, options ...fixtures.ServiceOption) (history.Moment, error) {
	cause := s.drill.Act(what)
	err := retry.RetryOnConflict(retry.DefaultRetry, func() error {
		service, err := s.client().Get(ctx, s.object.Name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		for _, option := range options {
			option(service)
		}
		if err := s.drill.checkExposure(service); err != nil {
			return err
		}
		updated, err := s.client().Update(ctx, service, metav1.UpdateOptions{})
		if err == nil {
			s.object = updated
		}
		return err
	})
	cause.At = history.Now()
	return cause, couldNot("change the Service "+s.object.Name, err)
}

// cloudBalancerTimeout is how long a balancer that is not netdrill's own may take to give an address.
const cloudBalancerTimeout = 5 * time.Minute

// AwaitAddresses waits, as set-up, until a LoadBalancer Service has an address in each family. It returns a SkipError if
// the balancer has only a name, or makes connections of its own, as no node then has a part in it.
func (s *Service) AwaitAddresses(ctx context.Context) error {
	limit := cloudBalancerTimeout
	if s.drill.Cluster.Offers.Dedicated {
		limit = cluster.SetupTimeout
	}
	var beyondNodes bool
	err := cluster.AwaitUpTo(ctx, limit, "an address", func(ctx context.Context) error {
		service, err := s.client().Get(ctx, s.object.Name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		s.object = service
		addresses := len(s.Current().BalancerIPs())
		beyondNodes = addresses == 0 && len(service.Status.LoadBalancer.Ingress) > 0
		if addresses < len(s.drill.Cluster.Families()) && !beyondNodes {
			return errors.New("it is pending; does the scenario say that it needs a load balancer?")
		}
		return nil
	})
	if beyondNodes {
		return SkipError{Reason: "this cluster's balancers have no address that its nodes route"}
	}
	return couldNot("balance "+s.object.Name, err)
}
