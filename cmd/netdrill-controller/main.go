// Command netdrill-controller is the controller of `netdrill monitor`. The chart starts it, from the agent's image.
package main

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"net"
	"os"
	"os/signal"
	"syscall"

	"k8s.io/client-go/tools/clientcmd"

	"github.com/netdrill/netdrill/internal/monitor/controller"
)

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "netdrill-controller:", err)
		os.Exit(1)
	}
}

func run() (err error) {
	var config controller.Config
	flag.Func("settings", "the chart's values, as `JSON`", func(text string) error { return json.Unmarshal([]byte(text), &config.Settings) })
	flag.StringVar(&config.Namespace, "namespace", "", "the monitor's namespace")
	flag.StringVar(&config.Pod, "pod", "", "the name of this replica's pod")
	address := flag.String("listen", fmt.Sprint(":", controller.Port), "where to serve the metrics and the status")
	kubeconfig := flag.String("kubeconfig", "", "the cluster (default: the one that this runs in)")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, os.Interrupt)
	defer stop()
	config.API, err = clientcmd.BuildConfigFromFlags("", *kubeconfig)
	if err != nil {
		return err
	}
	config.Listener, err = new(net.ListenConfig).Listen(ctx, "tcp", *address)
	if err != nil {
		return err
	}
	return controller.Run(ctx, config)
}
