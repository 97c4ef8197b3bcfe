package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/fault"
	"github.com/netdrill/netdrill/internal/monitor/controller"
	"github.com/netdrill/netdrill/internal/report"
)

func demo(ctx context.Context, r rig) error {
	if err := r.install(ctx); err != nil {
		return err
	}
	if err := r.awaitCalm(ctx); err != nil {
		return err
	}
	node := r.cluster.Workers()[0].Name
	err := r.during(ctx, fault.FreezeProxy(node), func(began time.Time) error {
		alert, err := r.awaitAlert(ctx, node)
		if err != nil {
			return err
		}
		r.log.Printf("%s fires after %.0fs: %s", staleAlert, time.Since(began).Seconds(), alert.Annotations["summary"])
		r.log.Printf("its runbook: %s", alert.Annotations["runbook"])
		return errors.Join(r.showEvent(ctx, node), r.netdrill(ctx, report.ExitFailed, "status"))
	})
	if err != nil {
		return err
	}
	healed := time.Now()
	if err := r.awaitCalm(ctx); err != nil {
		return err
	}
	r.log.Printf("the alert has cleared after %.0fs", time.Since(healed).Seconds())
	return r.netdrill(ctx, report.ExitPassed, "status")
}

// during holds a fault while something is done. It heals it whatever happens, as the cluster may be kept.
func (r rig) during(ctx context.Context, f fault.Fault, do func(began time.Time) error) error {
	r.log.Printf("%s", f)
	began, err := f.Inject(ctx, r.cluster)
	if err == nil {
		err = do(began)
	}
	r.log.Printf("recovering from %s", f)
	_, unhealed := f.Heal(context.WithoutCancel(ctx), r.cluster)
	return errors.Join(err, unhealed)
}

func (r rig) showEvent(ctx context.Context, node string) error {
	return cluster.Await(ctx, "an Event on "+node, func(ctx context.Context) error {
		selector := fmt.Sprintf("source=%s,type=Warning,involvedObject.name=%s", controller.Name, node)
		events, err := r.monitor.API.CoreV1().Events(metav1.NamespaceDefault).List(ctx, metav1.ListOptions{FieldSelector: selector})
		if err != nil || len(events.Items) == 0 {
			return errors.Join(err, errors.New("there is none"))
		}
		event := events.Items[len(events.Items)-1]
		r.log.Printf("%s has the Event %s: %s", node, event.Reason, event.Message)
		return nil
	})
}
