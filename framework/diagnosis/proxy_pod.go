package diagnosis

import (
	"context"
	"encoding/json"
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/netdrill/netdrill/fixtures/agent/wire"
	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/kube"
)

// This file reads a proxy through the API, for a cluster whose nodes have no shell.

const (
	// mostProxiesRead bounds the requests where many nodes fail.
	mostProxiesRead = 10
	logWindow       = time.Minute
	// startUp is how long a healthy kube-proxy complains of its settings.
	startUp     = 5 * time.Second
	maxLogBytes = 1 << 20
)

var loggedError = regexp.MustCompile(`(?m)^(E\d{4} |.*level=error).*$`)

// proxyLabels mark the pods of service proxies. Where kube-proxy runs beside Cilium, it comes first.
var proxyLabels = [][2]string{{"k8s-app", "kube-proxy"}, {"component", "kube-proxy"}, {"k8s-app", "cilium"}}

// readProxyPods reads the proxies of the nodes that failed, and of a few that did not.
func readProxyPods(ctx context.Context, c *cluster.Cluster, failures []*facts) map[string]proxyState {
	var failed, peers []cluster.Node
	for _, node := range c.Nodes {
		if slices.ContainsFunc(failures, func(f *facts) bool { return f.via == node.Name }) {
			failed = append(failed, node)
		} else {
			peers = append(peers, node)
		}
	}
	nodes := slices.Concat(failed[:min(len(failed), mostProxiesRead)], peers[:min(len(peers), bystanders)])
	return onEach(ctx, nodes, func(ctx context.Context, node cluster.Node) proxyState { return readProxyPod(ctx, c, node) })
}

// readProxyPod blames nothing that it cannot read.
func readProxyPod(ctx context.Context, c *cluster.Cluster, node cluster.Node) proxyState {
	api, err := c.API()
	if err != nil {
		return proxyState{}
	}
	pods, err := api.CoreV1().Pods(metav1.NamespaceAll).List(ctx, metav1.ListOptions{FieldSelector: "spec.nodeName=" + node.Name})
	if err != nil {
		return proxyState{}
	}
	pod, found := proxyAmong(pods.Items)
	if !found {
		return proxyState{}
	}
	p := proxyState{state: "none", pod: &pod}
	for _, container := range pod.Status.ContainerStatuses {
		if running := container.State.Running; running != nil && container.Name == pod.Spec.Containers[0].Name {
			p.state = "S"
			p.age = time.Since(running.StartedAt.Time).Round(time.Second)
		}
	}
	log, _ := api.CoreV1().Pods(pod.Namespace).GetLogs(pod.Name, &corev1.PodLogOptions{
		Container: pod.Spec.Containers[0].Name, LimitBytes: new(int64(maxLogBytes)),
		SinceSeconds: new(int64(min(max(p.age-startUp, time.Second), logWindow).Seconds())),
	}).DoRaw(ctx)
	if lines := loggedError.FindAll(log, -1); len(lines) > 0 {
		p.lastError = strings.TrimSpace(string(lines[len(lines)-1]))
	}
	p.readEndpoints(ctx, c, node, pods.Items)
	return p
}

func proxyAmong(pods []corev1.Pod) (corev1.Pod, bool) {
	for _, label := range proxyLabels {
		if i := slices.IndexFunc(pods, func(pod corev1.Pod) bool { return pod.Labels[label[0]] == label[1] }); i >= 0 {
			return pods[i], true
		}
	}
	return corev1.Pod{}, false
}

// readEndpoints has the node's client fetch /healthz and the metrics. As a rule, those are served only to the node itself.
func (p *proxyState) readEndpoints(ctx context.Context, c *cluster.Cluster, node cluster.Node, pods []corev1.Pod) {
	inNodeNetwork := c.WithoutNodeClients == ""
	i := slices.IndexFunc(pods, func(pod corev1.Pod) bool {
		return pod.Namespace == c.ClientNamespace && pod.Spec.HostNetwork == inNodeNetwork
	})
	if i < 0 {
		p.unasked = true
		return
	}
	fetch := func(format string, args ...any) (fetched wire.Fetched, asked bool) {
		text, err := kube.AgentPod{Namespace: pods[i].Namespace, Name: pods[i].Name}.Output(ctx, c, "fetch", fmt.Sprintf(format, args...))
		asked = err == nil && json.Unmarshal([]byte(text), &fetched) == nil
		return fetched, asked
	}
	healthz, asked := fetch("http://%s/healthz", netip.AddrPortFrom(node.Address, cluster.ProxyHealthPort))
	p.health = healthz.Status
	p.unasked = !asked
	if p.health == 0 || !inNodeNetwork {
		return
	}
	page, _ := fetch(cluster.ProxyMetricsURL)
	metrics, _ := cluster.ParseMetrics(page.Body) // only kube-proxy has these
	p.takeSyncs(metrics.Of(c.MainFamily()), page.Clock)
	if !p.lastSync.IsZero() { // onto our clock, to be set beside its peers'
		p.lastSync = p.lastSync.Add(time.Since(page.Clock))
	}
}

// blameProxyPod says how the proxy is, on a node through which a Service's traffic failed although its slices are right.
func (s survey) blameProxyPod(d history.Diagnosis, f facts) history.Diagnosis {
	p := s.proxies[d.Where]
	if f.stream.Target.Service == "" {
		return d
	}
	d.Next = s.kubectl("logs", "--namespace", p.pod.Namespace, p.pod.Name, "--tail", "50")
	wrong := troubles(s.proxies, d.Where, syncTimesOf(s.cluster.Profile))
	if len(wrong) == 0 {
		d.Evidence += "; " + p.pod.Name + " is running, and shows no trouble"
		return d
	}
	// Only a rule leads a new connection to an old backend, or never to a new one.
	if (f.violation == check.StaleBackend || f.violation == check.MissingBackend) && !f.stream.Held {
		d.Layer = RulesStale
		d.Evidence = "the EndpointSlices are right, but new connections do not follow them"
	}
	d.Culprit = p.pod.Name
	d.Evidence += "; " + p.pod.Name + " " + strings.Join(wrong, ", and ")
	return d
}
