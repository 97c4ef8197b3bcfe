package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	promv1 "github.com/prometheus/client_golang/api/prometheus/v1"
	prommodel "github.com/prometheus/common/model"
	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/fault"
	"github.com/netdrill/netdrill/internal/base/clock"
	"github.com/netdrill/netdrill/internal/monitor/controller"
	"github.com/netdrill/netdrill/internal/monitor/health"
	"github.com/netdrill/netdrill/internal/report"
)

const (
	staleAlert = "NetdrillNodeStale"
	// namingAim is how soon the status must name a wedged node.
	namingAim = 45 * time.Second
	// justAfterMove is how long after a round's end the next move has been followed. A wedge takes longest to show from then.
	justAfterMove = 2500 * time.Millisecond
)

// sighting is how long it took until a wedge was named in the status, and until its alert fired.
type sighting struct {
	state         health.State
	named, alerts time.Duration
}

func (s sighting) String() string {
	if s.state == health.Silent {
		return fmt.Sprintf("silent after %.0f s", s.named.Seconds())
	}
	return fmt.Sprintf("%s after %.0f s, alert after %.0f s", s.state, s.named.Seconds(), s.alerts.Seconds())
}

func timeWedges(ctx context.Context, r rig) error {
	if err := r.awaitJoined(ctx); err != nil {
		return err
	}
	wedges := []func(node string) fault.Fault{fault.FreezeProxy, fault.CutProxyFromAPI}
	if r.cluster.Profile.HasKubeProxy() {
		wedges = append(wedges, fault.BlockRuleWrites)
	}
	var rows []string
	var missed []error
	for i, wedge := range wedges {
		node := r.cluster.Workers()[i%len(r.cluster.Workers())].Name
		before, err := r.wedgeBeforeInstall(ctx, node, wedge(node))
		if err != nil {
			return err
		}
		after, err := r.wedgeAfterMove(ctx, node, wedge(node))
		if err != nil {
			return err
		}
		rows = append(rows, fmt.Sprintf("%s\n  just after a move:   %s\n  before the install:  %s", wedge(node), after, before))
		if slowest := max(before.named, after.named); slowest > namingAim {
			missed = append(missed, fmt.Errorf("after %s, it took %s to name that node", wedge(node), slowest.Round(time.Second)))
		}
	}
	fmt.Printf("\n%s\n\n", strings.Join(rows, "\n"))
	return errors.Join(missed...)
}

// awaitJoined returns once no node is so new that the monitor would excuse it for having no agent.
func (r rig) awaitJoined(ctx context.Context) error {
	nodes, err := r.monitor.API.CoreV1().Nodes().List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	var left time.Duration
	for _, node := range nodes.Items {
		left = max(left, controller.JoinTime-time.Since(cluster.NodeCondition(&node).LastTransitionTime.Time))
	}
	return r.log.Step("let the nodes finish joining", func() error { return clock.Wait(ctx, left) })
}

// wedgeBeforeInstall counts from the start of the command that installs the monitor.
func (r rig) wedgeBeforeInstall(ctx context.Context, node string, wedge fault.Fault) (seen sighting, err error) {
	if err := r.netdrill(ctx, report.ExitPassed, "uninstall"); err != nil {
		return seen, err
	}
	err = r.during(ctx, wedge, func(time.Time) error {
		began := time.Now()
		work, ctx := errgroup.WithContext(ctx)
		work.Go(func() error { return r.install(ctx) })
		work.Go(func() (err error) {
			// A CNI that is the proxy too starts no pod while it is wedged, and so no agent.
			seen, err = r.sight(ctx, node, began, !r.cluster.Profile.HasKubeProxy())
			return err
		})
		return work.Wait()
	})
	return seen, err
}

func (r rig) wedgeAfterMove(ctx context.Context, node string, wedge fault.Fault) (seen sighting, err error) {
	if err := r.awaitCalm(ctx); err != nil {
		return seen, err
	}
	status, err := r.monitor.Status(ctx)
	if err != nil {
		return seen, err
	}
	if err := clock.Wait(ctx, time.Duration((status.RoundSeconds-status.AgeSeconds)*float64(time.Second))+justAfterMove); err != nil {
		return seen, err
	}
	err = r.during(ctx, wedge, func(began time.Time) (err error) {
		seen, err = r.sight(ctx, node, began, false)
		return err
	})
	if err != nil {
		return seen, err
	}
	return seen, r.awaitCalm(ctx)
}

// sight waits until the monitor names a node, and requires that it names no other.
func (r rig) sight(ctx context.Context, node string, began time.Time, mayBeSilent bool) (seen sighting, err error) {
	var status health.Status
	err = cluster.Await(ctx, "the monitor to name "+node, unhurried(func(ctx context.Context) (err error) {
		status, err = r.monitor.Status(ctx)
		for _, n := range status.Nodes {
			if n.Name == node && (n.State == health.Stale || mayBeSilent && n.State == health.Silent) {
				seen = sighting{state: n.State, named: time.Since(began)}
				return nil
			}
		}
		return errors.Join(err, fmt.Errorf("the status is %+v", status))
	}))
	if err != nil {
		return seen, err
	}
	if slices.ContainsFunc(status.Nodes, func(n health.NodeStatus) bool {
		return n.Name != node && (n.State == health.Stale || n.State == health.Broken)
	}) {
		return seen, fmt.Errorf("a node that is not wedged is blamed too: %+v", status)
	}
	if seen.state == health.Stale {
		_, err = r.awaitAlert(ctx, node)
		seen.alerts = time.Since(began)
	}
	r.log.Printf("%s is %s", node, seen)
	return seen, err
}

// awaitAlert returns the first alert that fires, and requires that it is the only one and says that a node is stale.
func (r rig) awaitAlert(ctx context.Context, node string) (promv1.Alert, error) {
	var alerts []promv1.Alert
	err := cluster.Await(ctx, "an alert", func(ctx context.Context) (err error) {
		alerts, err = r.prometheus.firing(ctx)
		if err == nil && len(alerts) == 0 {
			return errors.New("none fires")
		}
		return err
	})
	if err != nil {
		return promv1.Alert{}, err
	}
	if labels := alerts[0].Labels; len(alerts) > 1 || labels[prommodel.AlertNameLabel] != staleAlert || string(labels["node"]) != node {
		return promv1.Alert{}, fmt.Errorf("only %s should fire, for %s, and these do: %v", staleAlert, node, alerts)
	}
	return alerts[0], nil
}
