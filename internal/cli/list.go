package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/runner"
)

// listing is what `netdrill list --json` prints.
type listing struct {
	Scenarios []runner.Scenario `json:"scenarios"`
	Profiles  []listedProfile   `json:"profiles"`
}

type listedProfile struct {
	Name       string `json:"name"`
	Kubernetes string `json:"kubernetes"`
	CNI        string `json:"cni"`
	ProxyMode  string `json:"proxyMode"`
}

func listCommand(catalogue Catalogue) *cobra.Command {
	var focus string
	var asJSON bool
	command := &cobra.Command{
		Use:   "list",
		Short: "List the scenarios and the built-in profiles",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			all, err := list(catalogue, focus)
			switch {
			case err != nil:
				return err
			case asJSON:
				return json.NewEncoder(cmd.OutOrStdout()).Encode(all)
			default:
				return all.print(cmd.OutOrStdout())
			}
		},
	}
	command.Flags().StringVar(&focus, "focus", "", "list only the scenarios whose ids match this regular expression")
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return command
}

func list(catalogue Catalogue, focus string) (all listing, err error) {
	if all.Scenarios, err = catalogue(); err != nil {
		return all, err
	}
	if all.Scenarios, err = runner.Select(all.Scenarios, focus); err != nil {
		return all, err
	}
	for _, name := range profile.BuiltIn() {
		p, err := profile.Load(name)
		if err != nil {
			return all, err
		}
		all.Profiles = append(all.Profiles, listedProfile{p.Name, p.Kubernetes, p.CNI.Name, p.ProxyMode})
	}
	return all, nil
}

func (l listing) print(out io.Writer) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "SCENARIO\tRUNS\tSUMMARY")
	for _, scenario := range l.Scenarios {
		runs := "in parallel"
		if scenario.Disruptive {
			runs = "alone"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\n", scenario.ID, runs, scenario.Summary)
	}
	fmt.Fprintln(table, "\nPROFILE\tKUBERNETES\tCNI\tPROXY MODE")
	for _, p := range l.Profiles {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", p.Name, p.Kubernetes, p.CNI, p.ProxyMode)
	}
	return table.Flush()
}
