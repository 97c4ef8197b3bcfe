package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/run"
	"github.com/netdrill/netdrill/internal/run/matrix"
)

// listing is what `netdrill list --json` prints.
type listing struct {
	Scenarios []run.Scenario  `json:"scenarios"`
	Profiles  []listedProfile `json:"profiles"`
	Matrix    []matrix.Job    `json:"matrix"`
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
			all.Matrix, err = matrix.ForWorkflows(selection, scenarios)
			if err != nil {
				return err
			}
			return json.NewEncoder(cmd.OutOrStdout()).Encode(all)
		},
	}
	command.Flags().StringVar(&selection.Focus, "focus", "", "list only the scenarios whose ids match this regular expression")
	command.Flags().BoolVar(&selection.Headline, "headline", false, "list only the headline scenarios")
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return command
}

func list(scenarios []run.Scenario, selection matrix.Selection) (all listing, err error) {
	all.Scenarios, err = selection.Scenarios(scenarios)
	if err != nil {
		return all, err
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

func (l listing) print(out io.Writer, headline bool) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "SCENARIO\tRUNS\tSUMMARY")
	for _, scenario := range l.Scenarios {
		runs := "in parallel"
		if scenario.Disruptive {
			runs = "alone"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\n", scenario.ID, runs, scenario.Summary)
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
