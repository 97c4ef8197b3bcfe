package existing

import (
	"bytes"
	"context"
	"errors"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/e2e-framework/klient/decoder"
	"sigs.k8s.io/e2e-framework/klient/k8s"

	"github.com/netdrill/netdrill/fixtures/clients"
	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/kube"
)

// refused reports whether the API turned an object down. A policy's engine may do so with any of these statuses.
func refused(err error) bool {
	return apierrors.IsForbidden(err) || apierrors.IsInvalid(err) || apierrors.IsBadRequest(err)
}

// createClientNamespace asks for the one security level that admits a pod in its node's network. If a policy forbids that, all the
// run's namespaces keep the cluster's own level, which its other pods meet.
func createClientNamespace(ctx context.Context, c *cluster.Cluster, api *cluster.API) error {
	create := func(labels map[string]string) error {
		labels[kube.RunLabel] = c.Name
		namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: c.ClientNamespace, Labels: labels}}
		_, err := api.CoreV1().Namespaces().Create(ctx, namespace, metav1.CreateOptions{})
		return err
	}
	err := create(map[string]string{kube.PodSecurityLabel: "privileged"})
	if refused(err) {
		return create(map[string]string{})
	}
	c.PodSecurity = "baseline" // a scenario of the user's own may need more than the cluster's default
	return err
}

// createClients does without those in the nodes' own networks if the API refuses them, and records its words.
func createClients(ctx context.Context, c *cluster.Cluster, api *cluster.API) error {
	residents, err := clients.Manifest(c.AgentImage, clients.Placement{Nodes: c.NodeNames(), Guest: true})
	if err != nil {
		return err
	}
	return decoder.DecodeEach(ctx, bytes.NewReader(residents), func(ctx context.Context, object k8s.Object) error {
		set := object.(*appsv1.DaemonSet)
		err := createAdmitted(ctx, api, set)
		if refused(err) && set.Spec.Template.Spec.HostNetwork {
			c.WithoutNodeClients = err.Error()
			return nil
		}
		return err
	}, decoder.MutateNamespace(c.ClientNamespace))
}

// createAdmitted first tries one of a DaemonSet's pods, without making it. The DaemonSet's controller would keep a refusal
// to itself.
func createAdmitted(ctx context.Context, api *cluster.API, set *appsv1.DaemonSet) error {
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: set.Name, Labels: set.Spec.Template.Labels}, Spec: set.Spec.Template.Spec}
	// A new namespace refuses every pod until it has this.
	err := cluster.Await(ctx, "the namespace's service account", func(ctx context.Context) error {
		_, err := api.CoreV1().ServiceAccounts(set.Namespace).Get(ctx, "default", metav1.GetOptions{})
		if apierrors.IsNotFound(err) {
			return errors.New("it is not there")
		}
		return nil // the pod's own answer says more than any other error
	})
	if err != nil {
		return err
	}
	if _, err := api.CoreV1().Pods(set.Namespace).Create(ctx, pod, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}}); err != nil {
		return err
	}
	_, err = api.AppsV1().DaemonSets(set.Namespace).Create(ctx, set, metav1.CreateOptions{})
	return err
}
