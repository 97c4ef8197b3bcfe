package kube

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/tools/remotecommand"
	"k8s.io/streaming/pkg/httpstream"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/internal/base/command"
)

// AgentPod runs the agent in a pod through the API server, for clusters whose nodes netdrill cannot enter.
type AgentPod struct{ Namespace, Name string }

// Stream runs the agent with its input and output joined to ours, until it or ctx ends.
func (a AgentPod) Stream(ctx context.Context, c *cluster.Cluster, input io.Reader, output io.Writer, args ...string) error {
	return a.exec(ctx, c, remotecommand.StreamOptions{Stdin: input, Stdout: output, Stderr: io.Discard}, args...)
}

func (a AgentPod) exec(ctx context.Context, c *cluster.Cluster, streams remotecommand.StreamOptions, args ...string) error {
	api, err := c.API()
	if err != nil {
		return err
	}
	url := api.CoreV1().RESTClient().Post().Namespace(a.Namespace).Resource("pods").Name(a.Name).SubResource("exec").
		VersionedParams(&corev1.PodExecOptions{
			Container: "agent", Command: append([]string{"/agent"}, args...), Stdin: streams.Stdin != nil, Stdout: true, Stderr: true,
		}, scheme.ParameterCodec).URL()
	websocket, err := remotecommand.NewWebSocketExecutor(api.RESTConfig(), http.MethodGet, url.String())
	if err != nil {
		return err
	}
	spdy, err := remotecommand.NewSPDYExecutor(api.RESTConfig(), http.MethodPost, url)
	if err != nil {
		return err
	}
	either, err := remotecommand.NewFallbackExecutor(websocket, spdy, lacksWebSockets)
	if err != nil {
		return err
	}
	return either.StreamWithContext(ctx, streams)
}

// lacksWebSockets reports whether an error means that the way to the API server takes only the older kind of stream.
func lacksWebSockets(err error) bool {
	return httpstream.IsUpgradeFailure(err) || httpstream.IsHTTPSProxyError(err)
}

// Output runs the agent to its end, and returns what it printed.
func (a AgentPod) Output(ctx context.Context, c *cluster.Cluster, args ...string) (string, error) {
	var stdout, stderr strings.Builder
	err := a.exec(ctx, c, remotecommand.StreamOptions{Stdout: &stdout, Stderr: &stderr}, args...)
	switch {
	case ctx.Err() != nil: // the streams may still be written to
		return "", context.Cause(ctx)
	case err != nil:
		return "", fmt.Errorf("run the agent in %s: %w %s", a.Name, err, command.Tail(stderr.String()))
	default:
		return stdout.String(), nil
	}
}
