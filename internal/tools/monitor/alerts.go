package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"github.com/netdrill/netdrill/charts"
	"github.com/netdrill/netdrill/internal/base/cache"
	"github.com/netdrill/netdrill/internal/base/command"
	"github.com/netdrill/netdrill/internal/base/progress"
)

const alertTests = "charts/rules_test.yaml"

func testAlerts(ctx context.Context, log *progress.Log, store cache.Cache) error {
	programs, err := unpackPrometheus(ctx, log, store)
	if err != nil {
		return err
	}
	promtool := filepath.Join(programs, "promtool")
	if err := log.Step("test the alert rules", func() error { return command.New(promtool, "test", "rules", alertTests).Run(ctx) }); err != nil {
		return err
	}
	return log.Step("check the dashboard's queries", func() error { return checkDashboard(ctx, promtool) })
}

// checkDashboard makes a rule of each query, which is the one form in which promtool reads it.
func checkDashboard(ctx context.Context, promtool string) error {
	type rule struct {
		Record string `json:"record"`
		Expr   string `json:"expr"`
	}
	var dashboard struct{ Panels []struct{ Targets []rule } }
	text, err := os.ReadFile(filepath.Join(chartDir, charts.DashboardFile))
	if err != nil {
		return err
	}
	if err := json.Unmarshal(text, &dashboard); err != nil {
		return err
	}
	var rules []rule
	for _, panel := range dashboard.Panels {
		for _, target := range panel.Targets {
			rules = append(rules, rule{Record: fmt.Sprint("query", len(rules)), Expr: target.Expr})
		}
	}
	text, err = json.Marshal(map[string]any{"groups": []any{map[string]any{"name": "dashboard", "rules": rules}}})
	if err != nil {
		return err
	}
	return command.New(promtool, "check", "rules", "/dev/stdin").WithInput(bytes.NewReader(text)).Run(ctx)
}
