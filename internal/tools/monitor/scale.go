package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"os"
	"strings"
	"time"

	"github.com/prometheus/procfs"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/base/cache"
	"github.com/netdrill/netdrill/internal/base/clock"
	"github.com/netdrill/netdrill/internal/base/progress"
	"github.com/netdrill/netdrill/internal/monitor"
	"github.com/netdrill/netdrill/internal/monitor/controller"
	"github.com/netdrill/netdrill/internal/monitor/health"
	"github.com/netdrill/netdrill/internal/provider/image"
)

// measuredRounds follow the first, in which the controller also connects to every agent.
const measuredRounds = 2

var sizes = []int{100, 1000, 5000}

// scaleTrial is the real controller and API server, with simulated agents.
type scaleTrial struct {
	dir        string
	program    string
	kubeconfig string
	settings   controller.Settings
}

func scale(ctx context.Context, log *progress.Log, store cache.Cache) (err error) {
	var t scaleTrial
	var programs image.APIServer
	t.program, programs, err = buildPrograms(ctx, image.Builder{Store: store, Log: log})
	if err != nil {
		return err
	}
	t.dir, err = os.MkdirTemp("", "netdrill-scale-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(t.dir)
	c, stop, err := startAPIServer(ctx, programs, t.dir)
	defer stop()
	if err != nil {
		return err
	}
	t.kubeconfig = c.Kubeconfig
	api, _ := c.API() // it has been used
	release, err := monitor.Render(simulatedNamespace, monitor.Values{"image": "simulated"})
	if err != nil {
		return err
	}
	t.settings = release.Settings
	release.Namespace.SetLabels(nil) // the simulated pods meet no security level
	if err := (monitor.Monitor{API: api, Namespace: simulatedNamespace}).Apply(ctx, release); err != nil {
		return err
	}
	ctx, end := context.WithCancel(ctx)
	defer end()
	agents, err := startSimulation(ctx, api)
	if err != nil {
		return err
	}

	rows := []string{"AGENTS  ROUND  PROCESSOR A ROUND  PEAK MEMORY  API REQUESTS A MINUTE  ONE SCRAPE"}
	for _, size := range sizes {
		err := log.Step(fmt.Sprintf("play rounds with %d agents", size), func() error {
			if err := agents.grow(ctx, size); err != nil {
				return err
			}
			row, err := t.measure(ctx, size)
			rows = append(rows, row)
			return err
		})
		if err != nil {
			return err
		}
	}
	fmt.Printf("\n%s\n", strings.Join(rows, "\n"))
	return nil
}

func buildPrograms(ctx context.Context, builder image.Builder) (controller string, server image.APIServer, err error) {
	usual, err := profile.Load(profile.Default)
	if err != nil {
		return "", server, err
	}
	choice, err := image.Choose(usual, "", string(image.Built))
	if err != nil {
		return "", server, err
	}
	controller, err = builder.Controller(ctx)
	if err != nil {
		return "", server, err
	}
	server, err = builder.APIServer(ctx, choice)
	return controller, server, err
}

// measure starts a controller, and requires it to find the one stale node among the healthy rest.
func (t scaleTrial) measure(ctx context.Context, size int) (row string, err error) {
	settings, _ := json.Marshal(t.settings) // they were read from JSON
	address, err := freeAddress(ctx)
	if err != nil {
		return "", err
	}
	process, err := startDaemon(ctx, t.dir, t.program, "--kubeconfig="+t.kubeconfig, "--namespace="+simulatedNamespace, "--pod=controller",
		"--listen="+address.String(), "--settings="+string(settings))
	if err != nil {
		return "", err
	}
	defer process.stop()

	before, err := readAfterRound(ctx, address, process.pid, 1)
	if err != nil {
		return "", process.explain(err)
	}
	after, err := readAfterRound(ctx, address, process.pid, 1+measuredRounds)
	if err != nil {
		return "", process.explain(err)
	}
	for _, node := range after.status.Nodes {
		want := health.Healthy
		if node.Name == nodeName(0) {
			want = health.Stale
		}
		if node.State != want || len(after.status.Nodes) != size {
			return "", fmt.Errorf("of %d nodes, %s is %s, and should be %s: %s", len(after.status.Nodes), node.Name, node.State, want, node.Detail)
		}
	}
	took := after.at.Sub(before.at)
	return fmt.Sprintf("%6d  %3.0f s  %15.2f s  %7.0f MiB  %21.0f  %8.2f s", size, took.Seconds()/measuredRounds,
		(after.processor-before.processor)/measuredRounds, after.peakMemory/mebibyte, (after.requests-before.requests)/took.Minutes(), after.scrape.Seconds()), nil
}

// controllerReading is what a controller has found and used.
type controllerReading struct {
	at     time.Time
	status health.Status
	// processor is in seconds, and peakMemory in bytes.
	processor, peakMemory, requests float64
	scrape                          time.Duration
}

func readAfterRound(ctx context.Context, address netip.AddrPort, pid, round int) (r controllerReading, err error) {
	err = cluster.AwaitUpTo(ctx, 10*time.Minute, fmt.Sprint("round ", round), unhurried(func(ctx context.Context) error {
		// The status is costly, so it is asked for only near the round's end.
		early := time.Duration((float64(round-r.status.Rounds)*r.status.RoundSeconds - r.status.AgeSeconds) * float64(time.Second))
		if err := clock.Wait(ctx, early); err != nil {
			return err
		}
		text, err := fetch(ctx, address, controller.StatusPath)
		if err == nil {
			err = json.Unmarshal(text, &r.status)
		}
		if err == nil && r.status.Rounds < round {
			return errors.New("it has not ended")
		}
		return err
	}))
	if err != nil {
		return r, err
	}
	r.at = time.Now()
	page, err := fetch(ctx, address, "/metrics")
	r.scrape = time.Since(r.at)
	metrics, malformed := cluster.ParseMetrics(string(page))
	process, gone := procfs.NewProc(pid)
	if err := errors.Join(err, malformed, gone); err != nil {
		return r, err
	}
	r.requests, _ = metrics.Value("netdrill_api_requests_total")
	r.processor, _ = metrics.Value("process_cpu_seconds_total")
	memory, err := process.NewStatus()
	r.peakMemory = float64(memory.VmHWM)
	return r, err
}

func fetch(ctx context.Context, address netip.AddrPort, path string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+address.String()+path, nil)
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	return io.ReadAll(response.Body)
}
