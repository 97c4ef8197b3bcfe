package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/fault"
)

// stopStaticPod takes a part of the control plane away by its manifest, as an upgrade by kubeadm does.
type stopStaticPod string

func (s stopStaticPod) String() string { return "stopping " + string(s) }

func (s stopStaticPod) Inject(ctx context.Context, c *cluster.Cluster) (time.Time, error) {
	node := c.Nodes[0]
	if _, err := node.Shell(ctx, `cd /etc/kubernetes; mv "manifests/$1.yaml" .`, string(s)); err != nil {
		return time.Time{}, err
	}
	err := cluster.Await(ctx, string(s)+" to stop", func(ctx context.Context) error {
		running, err := node.Run(ctx, "crictl", "ps", "--quiet", "--name", string(s))
		if running != "" {
			return errors.New("it runs")
		}
		return err
	})
	return time.Now(), err
}

func (s stopStaticPod) Heal(ctx context.Context, c *cluster.Cluster) (time.Time, error) {
	_, err := c.Nodes[0].Shell(ctx, `cd /etc/kubernetes; mv "$1.yaml" manifests`, string(s))
	return time.Now(), err
}

// onEveryNode is one fault, made on each node.
type onEveryNode []fault.Fault

func everywhere(c *cluster.Cluster, onNode func(string) fault.Fault) (all onEveryNode) {
	for _, node := range c.Nodes {
		all = append(all, onNode(node.Name))
	}
	return all
}

func (all onEveryNode) String() string { return fmt.Sprint(all[0], ", and on every other node") }

func (all onEveryNode) Inject(ctx context.Context, c *cluster.Cluster) (at time.Time, err error) {
	for _, f := range all {
		at, err = f.Inject(ctx, c)
		if err != nil {
			break
		}
	}
	return at, err
}

func (all onEveryNode) Heal(ctx context.Context, c *cluster.Cluster) (time.Time, error) {
	var failures []error
	for _, f := range all {
		_, err := f.Heal(ctx, c)
		failures = append(failures, err)
	}
	return time.Now(), errors.Join(failures...)
}

// removeNode takes a node out of the cluster. Healing has it join as a new one, which keeps only its subnets and labels.
type removeNode struct {
	name string
	was  *corev1.Node
}

func (r *removeNode) String() string { return "removing " + r.name }

func (r *removeNode) Inject(ctx context.Context, c *cluster.Cluster) (time.Time, error) {
	node, noNode := c.Node(r.name)
	api, noAPI := c.API()
	if err := errors.Join(noNode, noAPI); err != nil {
		return time.Time{}, err
	}
	was, err := api.CoreV1().Nodes().Get(ctx, r.name, metav1.GetOptions{})
	if err != nil {
		return time.Time{}, err
	}
	r.was = was
	if _, err := node.Run(ctx, "systemctl", "stop", "kubelet"); err != nil {
		return time.Time{}, err
	}
	if err := api.CoreV1().Nodes().Delete(ctx, r.name, metav1.DeleteOptions{}); err != nil {
		return time.Time{}, err
	}
	err = cluster.Await(ctx, "the pods of "+r.name+" to be collected", func(ctx context.Context) error {
		pods, err := api.CoreV1().Pods("").List(ctx, metav1.ListOptions{FieldSelector: "spec.nodeName=" + r.name})
		if err == nil && len(pods.Items) > 0 {
			return fmt.Errorf("%d are left", len(pods.Items))
		}
		return err
	})
	return time.Now(), err
}

func (r *removeNode) Heal(ctx context.Context, c *cluster.Cluster) (time.Time, error) {
	node, noNode := c.Node(r.name)
	api, noAPI := c.API()
	if err := errors.Join(noNode, noAPI); err != nil || r.was == nil {
		return time.Time{}, err
	}
	_, notCreated := api.CoreV1().Nodes().Create(ctx, &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: r.name, Labels: r.was.Labels},
		Spec:       corev1.NodeSpec{PodCIDR: r.was.Spec.PodCIDR, PodCIDRs: r.was.Spec.PodCIDRs},
	}, metav1.CreateOptions{})
	_, err := node.Run(ctx, "systemctl", "start", "kubelet")
	return time.Now(), errors.Join(notCreated, err)
}
