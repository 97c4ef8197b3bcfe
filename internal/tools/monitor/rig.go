package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"

	"golang.org/x/time/rate"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/base/cache"
	"github.com/netdrill/netdrill/internal/base/clock"
	"github.com/netdrill/netdrill/internal/base/command"
	"github.com/netdrill/netdrill/internal/base/progress"
	"github.com/netdrill/netdrill/internal/monitor"
	"github.com/netdrill/netdrill/internal/provider"
	"github.com/netdrill/netdrill/internal/provider/image"
	"github.com/netdrill/netdrill/internal/provider/kind"
	"github.com/netdrill/netdrill/internal/report"
)

const (
	netdrillProgram = "bin/netdrill"
	watchedDNS      = "kube-system/kube-dns"
	evidenceDir     = "_artifacts/monitor"
)

// rig is a sealed cluster, and a Prometheus that scrapes any monitor in it.
type rig struct {
	log        *progress.Log
	cluster    *cluster.Cluster
	monitor    monitor.Monitor
	prometheus prometheus
	// hostNetwork is given to each install.
	hostNetwork bool
}

// setting is what a rig is made from.
type setting struct {
	log         *progress.Log
	store       cache.Cache
	cluster     kind.Options
	hostNetwork bool
}

func withRig(ctx context.Context, asked setting, use func(context.Context, rig) error) (err error) {
	log, store, options := asked.log, asked.store, asked.cluster
	p, err := profile.Load(options.Reference)
	if err != nil {
		return err
	}
	clusters, err := kind.New(p, options)
	if err != nil {
		return err
	}
	programs, err := unpackPrometheus(ctx, log, store)
	if err != nil {
		return err
	}
	// Now, so that no install that is timed has to build it.
	if _, err := (image.Builder{Store: store, Log: log}).Monitor(ctx, runtime.GOARCH); err != nil {
		return err
	}
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	if err := clusters.Prepare(ctx, log, abort); err != nil {
		return err
	}
	defer clusters.Close()
	defer func() { err = errors.Join(err, clusters.Release(context.WithoutCancel(ctx))) }()
	provided, err := clusters.Provide(ctx, provider.Request{EvidenceDir: evidenceDir})
	if err != nil {
		return err
	}

	r := rig{log: log, cluster: provided.Cluster, monitor: monitor.Monitor{Namespace: monitor.DefaultNamespace}, hostNetwork: asked.hostNetwork}
	r.monitor.API, err = r.cluster.API()
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "netdrill-prometheus-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	r.prometheus, err = startPrometheus(ctx, programs, dir, r.cluster)
	if err != nil {
		return err
	}
	defer r.prometheus.stop()
	return use(ctx, r)
}

// netdrill shows a command of `netdrill monitor` as a user would see it, and requires an exit status of it.
func (r rig) netdrill(ctx context.Context, status int, args ...string) error {
	shown := command.New(append([]string{netdrillProgram, "monitor"}, args...)...)
	fmt.Printf("\n$ %s --kubeconfig \"$KUBECONFIG\"\n", shown)
	defer fmt.Println()
	process := command.New(append(shown.Args, "--kubeconfig", r.cluster.Kubeconfig)...).Prepare(ctx)
	process.Stdout = os.Stdout
	process.Stderr = os.Stderr
	if err := process.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		return err
	}
	if got := process.ProcessState.ExitCode(); got != status {
		return fmt.Errorf("%s: the exit status is %d, and should be %d", shown, got, status)
	}
	return nil
}

// install has the monitor watch the cluster's own two Services too.
func (r rig) install(ctx context.Context) error {
	args := []string{"install", "--watch", "default/kubernetes," + watchedDNS}
	if r.hostNetwork {
		args = append(args, "--host-network")
	}
	return r.netdrill(ctx, report.ExitPassed, args...)
}

// awaitCalm returns once the status passes, Prometheus has seen every node healthy, and no alert fires.
func (r rig) awaitCalm(ctx context.Context) error {
	return cluster.AwaitUpTo(ctx, 2*cluster.SetupTimeout, "every node to be healthy", unhurried(func(ctx context.Context) error {
		status, err := r.monitor.Status(ctx)
		if err != nil || status.Verdict != check.Pass {
			return errors.Join(err, fmt.Errorf("the status is %+v", status))
		}
		healthy, err := r.prometheus.query(ctx, `netdrill_node_state{state="healthy"}`)
		if err != nil || len(healthy) != len(r.cluster.Nodes) {
			return errors.Join(err, fmt.Errorf("%d nodes are healthy in Prometheus", len(healthy)))
		}
		alerts, err := r.prometheus.firing(ctx)
		if len(alerts) > 0 {
			return fmt.Errorf("%s fires", alerts[0].Labels)
		}
		return err
	}))
}

// unhurried lets a wait try once a second, as each try at the status opens a tunnel through the cluster that is being timed.
func unhurried(try func(context.Context) error) func(context.Context) error {
	pace := rate.NewLimiter(1, 1)
	return func(ctx context.Context) error {
		if err := clock.Wait(ctx, pace.Reserve().Delay()); err != nil {
			return err
		}
		return try(ctx)
	}
}
