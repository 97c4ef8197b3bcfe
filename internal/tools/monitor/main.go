// Command monitor shows `netdrill monitor` at work beside a real Prometheus, and measures it. It runs from the module's
// root, with bin/netdrill built.
//
//	monitor alerts   test the alert rules and the dashboard's queries with promtool
//	monitor demo     wedge a node, and show the alert fire and clear
//	monitor wedges   time how soon each kind of wedge is named, also one from before the install
//	monitor others   break other things than one proxy, and require that each is told from a wedge
//	monitor soak     disturb a healthy cluster, require no alert, and measure what the monitor uses
//	monitor scale    measure the controller with simulated agents
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/base/cache"
	"github.com/netdrill/netdrill/internal/base/progress"
	"github.com/netdrill/netdrill/internal/provider/kind"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "monitor:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context) error {
	var options kind.Options
	flag.StringVar(&options.Reference, "profile", profile.Default, "the cluster's profile")
	flag.StringVar(&options.Kubernetes, "k8s", "", "its version of Kubernetes")
	flag.StringVar(&options.Images, "images", "auto", "where its images come from")
	flag.BoolVar(&options.Keep, "keep", false, "leave the cluster up, with the monitor in it")
	hostNetwork := flag.Bool("host-network", false, "have the monitor probe from the nodes' own networks too")
	length := flag.Duration("for", time.Hour, "how long to soak")
	flag.Parse()

	log := progress.New(os.Stdout)
	store, err := cache.Open()
	if err != nil {
		return err
	}
	asked := setting{log: log, store: store, cluster: options, hostNetwork: *hostNetwork}
	switch flag.Arg(0) {
	case "alerts":
		return testAlerts(ctx, log, store)
	case "demo":
		return withRig(ctx, asked, demo)
	case "wedges":
		return withRig(ctx, asked, timeWedges)
	case "others":
		return withRig(ctx, asked, tellApart)
	case "soak":
		return withRig(ctx, asked, func(ctx context.Context, r rig) error { return soak(ctx, r, *length) })
	case "scale":
		return scale(ctx, log, store)
	default:
		return errors.New("usage: monitor [flags] alerts | demo | wedges | others | soak | scale")
	}
}
