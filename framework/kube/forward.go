package kube

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/netip"

	"k8s.io/client-go/tools/portforward"
	"k8s.io/client-go/transport/spdy"

	"github.com/netdrill/netdrill/framework/cluster"
)

var loopback = netip.MustParseAddr("127.0.0.1")

// Forward returns an address on loopback that leads to a pod's port, by way of its kubelet, until ctx ends.
func Forward(ctx context.Context, api *cluster.API, namespace, pod string, port uint16) (netip.AddrPort, error) {
	url := api.CoreV1().RESTClient().Post().Namespace(namespace).Resource("pods").Name(pod).SubResource("portforward").URL()
	websocket, err := portforward.NewSPDYOverWebsocketDialerForStreaming(url, api.RESTConfig())
	if err != nil {
		return netip.AddrPort{}, err
	}
	transport, upgrader, err := spdy.RoundTripperFor(api.RESTConfig())
	if err != nil {
		return netip.AddrPort{}, err
	}
	plain := spdy.NewDialerForStreaming(upgrader, &http.Client{Transport: transport}, http.MethodPost, url)
	ready := make(chan struct{})
	forwarder, err := portforward.NewOnAddressesForStreamingWithContext(ctx, portforward.NewFallbackDialerForStreaming(websocket, plain, lacksWebSockets),
		[]string{loopback.String()}, []string{fmt.Sprint("0:", port)}, ready, io.Discard, io.Discard)
	if err != nil {
		return netip.AddrPort{}, err
	}

	ended := make(chan error, 1)
	go func() { ended <- forwarder.ForwardPorts() }()
	select {
	case err := <-ended:
		return netip.AddrPort{}, cmp.Or(err, context.Cause(ctx))
	case <-ctx.Done():
		return netip.AddrPort{}, context.Cause(ctx)
	case <-ready:
	}
	ports, err := forwarder.GetPorts()
	if err != nil {
		return netip.AddrPort{}, err
	}
	return netip.AddrPortFrom(loopback, ports[0].Local), nil
}
