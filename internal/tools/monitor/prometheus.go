package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	promapi "github.com/prometheus/client_golang/api"
	promv1 "github.com/prometheus/client_golang/api/prometheus/v1"
	prommodel "github.com/prometheus/common/model"

	"github.com/netdrill/netdrill/charts"
	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/internal/base/atomicfile"
	"github.com/netdrill/netdrill/internal/base/cache"
	"github.com/netdrill/netdrill/internal/base/debian"
	"github.com/netdrill/netdrill/internal/base/manifest"
	"github.com/netdrill/netdrill/internal/base/progress"
	"github.com/netdrill/netdrill/internal/monitor"
	"github.com/netdrill/netdrill/internal/monitor/controller"
)

const (
	chartDir        = "charts/netdrill-monitor"
	prometheusSuite = "bookworm"
	discoverEvery   = 2 * time.Second
)

// unpackPrometheus returns the folder with Debian's prometheus and promtool. Installing them would start a service.
func unpackPrometheus(ctx context.Context, log *progress.Log, store cache.Cache) (string, error) {
	entry := store.Entry("prometheus", prometheusSuite, runtime.GOARCH)
	return entry.File("usr/bin"), entry.Fill(ctx, func(dir string) error {
		return log.Step("unpack Debian's Prometheus", func() error {
			if err := debian.ThisHost().Provide(ctx, log, debian.BootstrapNeeds()); err != nil {
				return err
			}
			return debian.Unpack(ctx, prometheusSuite, dir, "prometheus")
		})
	})
}

// The cluster is sealed, so Prometheus scrapes through the API server. It does so as often as the chart's PodMonitor says.
const prometheusConfig = `
global: {scrape_interval: 5s, scrape_timeout: 4s}
rule_files: [{{ json .Rules }}]
scrape_configs:
  - job_name: netdrill
    scheme: https
    tls_config: {ca_file: ca.crt, cert_file: client.crt, key_file: client.key}
    file_sd_configs: [{files: [targets.json], refresh_interval: 2s}]
`

// prometheus runs on this machine, with the chart's rules.
type prometheus struct {
	daemon

	api promv1.API
}

func startPrometheus(ctx context.Context, programs, dir string, c *cluster.Cluster) (prometheus, error) {
	api, err := c.API()
	if err != nil {
		return prometheus{}, err
	}
	rules, err := filepath.Abs(filepath.Join(chartDir, charts.RulesFile))
	if err != nil {
		return prometheus{}, err
	}
	config, err := manifest.Render(prometheusConfig, struct{ Rules string }{rules})
	access := api.RESTConfig()
	for name, text := range map[string][]byte{"prometheus.yaml": config, "ca.crt": access.CAData, "client.crt": access.CertData, "client.key": access.KeyData} {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), text, 0o600))
	}
	address, noAddress := freeAddress(ctx)
	client, noClient := promapi.NewClient(promapi.Config{Address: "http://" + address.String()})
	if err := errors.Join(err, noAddress, noClient); err != nil {
		return prometheus{}, err
	}

	p := prometheus{api: promv1.NewAPI(client)}
	p.daemon, err = startDaemon(ctx, dir, filepath.Join(programs, "prometheus"), "--web.listen-address="+address.String(),
		"--config.file="+filepath.Join(dir, "prometheus.yaml"), "--storage.tsdb.path="+filepath.Join(dir, "data"))
	if err != nil {
		return prometheus{}, err
	}
	go func() {
		for tick := time.Tick(discoverEvery); ctx.Err() == nil; <-tick {
			_ = listTargets(ctx, c, access.Host, filepath.Join(dir, "targets.json")) // while the API server is away, the old ones stay
		}
	}()
	return p, nil
}

func listTargets(ctx context.Context, c *cluster.Cluster, server, file string) error {
	pods, err := c.ReadyPods(ctx, monitor.DefaultNamespace, controller.ComponentLabel+"="+controller.ControllerComponent)
	address, malformed := url.Parse(server)
	if err := errors.Join(err, malformed); err != nil {
		return err
	}
	type group struct {
		Targets []string          `json:"targets"`
		Labels  map[string]string `json:"labels"`
	}
	groups := []group{}
	for _, pod := range pods {
		path := fmt.Sprintf("/api/v1/namespaces/%s/pods/%s:%d/proxy/metrics", pod.Namespace, pod.Name, controller.Port)
		groups = append(groups, group{[]string{address.Host}, map[string]string{prommodel.MetricsPathLabel: path, prommodel.InstanceLabel: pod.Name}})
	}
	text, err := json.Marshal(groups)
	if err != nil {
		return err
	}
	return atomicfile.Write(file, text)
}

func (p prometheus) query(ctx context.Context, format string, args ...any) (prommodel.Vector, error) {
	value, _, err := p.api.Query(ctx, fmt.Sprintf(format, args...), time.Now())
	samples, _ := value.(prommodel.Vector) // nil after an error
	return samples, p.explain(err)
}

func (p prometheus) firing(ctx context.Context) ([]promv1.Alert, error) {
	all, err := p.api.Alerts(ctx)
	return slices.DeleteFunc(all.Alerts, func(alert promv1.Alert) bool { return alert.State != promv1.AlertStateFiring }), p.explain(err)
}
