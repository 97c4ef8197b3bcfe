package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/run"
	"github.com/netdrill/netdrill/internal/run/durations"
	"github.com/netdrill/netdrill/internal/run/matrix"
)

// listing is what `netdrill list --json` prints.
type listing struct {
	Scenarios []listedScenario `json:"scenarios"`
	Profiles  []listedProfile  `json:"profiles"`
	Matrix    []matrix.Job     `json:"matrix"`
}

type listedScenario struct {
	run.Scenario

	// Seconds is about how long it takes, and zero if that has not been recorded.
	Seconds float64 `json:"seconds,omitempty"`
	// Existing is "yes" or "no" for whether it runs on an existing cluster, or else the flag with which it does.
	Existing string `json:"existing"`
}

type listedProfile struct {
	Name       string `json:"name"`
	Kubernetes string `json:"kubernetes"`
	CNI        string `json:"cni"`
	ProxyMode  string `json:"proxyMode"`
	IPFamily   string `json:"ipFamily"`
	NotYetRun  bool   `json:"notYetRun"`
}

func listCommand(catalogue Catalogue) *cobra.Command {
	var selection matrix.Selection
	var asJSON bool
	var shards int
	command := &cobra.Command{
		Use:     "list",
		Short:   "List the scenarios, the built-in profiles and, in JSON, the jobs of the workflows",
		Example: "  netdrill list --focus '^udp/'\n  netdrill list --headline --json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			scenarios, err := catalogue()
			if err != nil {
				return err
			}
			all, err := list(scenarios, selection)
			switch {
			case err != nil:
				return err
			case !asJSON:
				return all.print(cmd.OutOrStdout(), selection.Headline)
			}
			all.Matrix, err = matrix.ForWorkflows(selection, shards, scenarios)
			if err != nil {
				return err
			}
			return json.NewEncoder(cmd.OutOrStdout()).Encode(all)
		},
	}
	command.Flags().StringVar(&selection.Focus, "focus", "", "list only the scenarios whose ids match this regular expression")
	command.Flags().StringVar(&selection.Skip, "skip", "", skipUsage)
	command.Flags().BoolVar(&selection.Headline, "headline", false, "list only the headline scenarios")
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	command.Flags().StringSliceVar(&selection.Versions, "k8s", []string{matrix.AllPinned}, "with --json: the jobs' Kubernetes versions, or none for each profile's")
	command.Flags().IntVar(&shards, "shards", 1, "with --json: into how many jobs to split each run")
	return command
}

func list(scenarios []run.Scenario, selection matrix.Selection) (all listing, err error) {
	selected, err := selection.Scenarios(scenarios)
	if err != nil {
		return all, err
	}
	for _, scenario := range selected {
		duration, _ := durations.Of(scenario.ID)
		all.Scenarios = append(all.Scenarios, listedScenario{Scenario: scenario, Seconds: duration.Seconds(), Existing: onExisting(scenario)})
	}
	untried, err := matrix.NotYetRun()
	if err != nil {
		return all, err
	}
	for _, name := range profile.BuiltIn() {
		p, err := profile.Load(name)
		if err != nil {
			return all, err
		}
		all.Profiles = append(all.Profiles, listedProfile{
			Name:       p.Name,
			Kubernetes: p.Kubernetes,
			CNI:        p.CNI.Name,
			ProxyMode:  p.ProxyMode,
			IPFamily:   p.IPFamily,
			NotYetRun:  slices.Contains(untried, name),
		})
	}
	return all, nil
}

func onExisting(scenario run.Scenario) string {
	switch {
	case scenario.Unoffered(cluster.Offers{NodePorts: true}) == "":
		return "yes"
	case scenario.Unoffered(cluster.Offers{NodePorts: true, LoadBalancers: true}) == "":
		return "--load-balancers"
	default:
		return "no"
	}
}

func (l listing) print(out io.Writer, headline bool) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "SCENARIO\tTAKES\tRUNS\tWITH --kubeconfig\tSUMMARY")
	for _, scenario := range l.Scenarios {
		runs := "in parallel"
		switch {
		case scenario.SharesNodeLoss:
			runs = "shared loss"
		case scenario.Disruptive, scenario.Heavy:
			runs = "alone"
		}
		takes := "?"
		if scenario.Seconds > 0 {
			takes = fmt.Sprintf("%.0fs", scenario.Seconds)
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", scenario.ID, takes, runs, scenario.Existing, scenario.Summary)
	}
	if headline {
		fmt.Fprintf(table, "With --kubeconfig, --headline also plays %s.\n", run.Canary)
	}
	fmt.Fprintln(table, "\nPROFILE\tKUBERNETES\tCNI\tPROXY MODE\tIP FAMILY")
	for _, p := range l.Profiles {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s", p.Name, p.Kubernetes, p.CNI, p.ProxyMode, p.IPFamily)
		if p.NotYetRun {
			fmt.Fprint(table, "\tnot yet run")
		}
		fmt.Fprintln(table)
	}
	return table.Flush()
}
