package cli

import (
	"errors"
	"fmt"
	"math"
	"os"

	"github.com/spf13/cobra"

	"github.com/netdrill/netdrill/internal/report"
	"github.com/netdrill/netdrill/internal/report/html"
	"github.com/netdrill/netdrill/internal/run"
	"github.com/netdrill/netdrill/internal/run/matrix"
)

// matrixFlags are what `matrix` and `gate` share, so that the one can require just what the other runs.
type matrixFlags struct {
	selection matrix.Selection
	summary   summaryFile
}

func (f *matrixFlags) addTo(command *cobra.Command) {
	flags := command.Flags()
	flags.StringSliceVar(&f.selection.Profiles, "profile", nil, "built-in profiles or profile files, with commas between (default: the built-in matrix)")
	flags.StringSliceVar(&f.selection.Versions, "k8s", nil, "Kubernetes versions, with commas between, or \"pinned\" for all that are (default: each profile's)")
	flags.StringVar(&f.selection.Focus, "focus", "", "only the scenarios whose ids match this regular expression")
	flags.StringVar(&f.selection.Skip, "skip", "", skipUsage)
	flags.BoolVar(&f.selection.Headline, "headline", false, "only the headline scenarios")
	flags.StringVar(&f.selection.Images, "images", "auto", "where images come from: auto, official (not yet run) or built")
	addBackgroundFlag(command, &f.selection.BackgroundServices)
	f.summary.addTo(command)
}

// judge plans the jobs, has outcomes say what became of them, and ends with the table and its exit status.
func (f *matrixFlags) judge(cmd *cobra.Command, catalogue Catalogue, outcomes func([]matrix.Job) (matrix.Outcomes, error)) error {
	scenarios, err := catalogue()
	if err != nil {
		return err
	}
	jobs, err := matrix.Plan(f.selection, scenarios)
	if err != nil {
		return err
	}
	if err := f.summary.add(""); err != nil { // now, and not after an hour's runs
		return err
	}
	all, err := outcomes(jobs)
	if err != nil {
		return err
	}
	gate := all.Gate()
	return exitAfter(cmd, gate.Verdict(), f.summary.show(cmd, gate.Summary()))
}

const matrixName = "matrix"

func matrixCommand(catalogue Catalogue) *cobra.Command {
	var shared matrixFlags
	var runs matrix.Runner
	command := &cobra.Command{
		Use:   matrixName,
		Short: "Run the scenarios on several profiles and versions, and judge them as one",
		Example: "  netdrill matrix --headline\n" +
			"  netdrill matrix --profile flannel-nftables,my-stack.yaml --jobs 2",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if runs.AtOnce < 1 {
				return fmt.Errorf("--jobs must be at least 1, not %d", runs.AtOnce)
			}
			self, err := os.Executable()
			if err := errors.Join(err, runs.Conduct.Check(), run.Writable(runs.Artifacts)); err != nil {
				return err
			}
			runs.Program = []string{self}
			runs.Out = cmd.OutOrStdout()
			return shared.judge(cmd, catalogue, func(jobs []matrix.Job) (matrix.Outcomes, error) {
				artifacts := report.Folder(runs.Artifacts)
				if err := artifacts.CheckReplaceable(report.PageFile); err != nil {
					return nil, err
				}
				if err := errors.Join(artifacts.RemoveReports(report.PageFile), matrix.SupersedeEarlier(jobs, runs.Artifacts)); err != nil {
					return nil, err
				}
				all := runs.Run(cmd.Context(), jobs)
				if err := html.Save(all.Gate().Set(), artifacts); err != nil {
					cmd.PrintErrln("netdrill:", err) // the table is still worth having
				}
				return all, nil
			})
		},
	}
	shared.addTo(command)
	addShardFlag(command, &shared.selection.Shard)
	addConductFlags(command, &runs.Conduct)
	command.Flags().StringVar(&runs.Artifacts, "artifacts", defaultArtifacts, "the folder for reports, histories and evidence")
	command.Flags().Int64Var(&runs.Seed, "seed", 0, "the seed of every run (default: a random one for each)")
	command.Flags().IntVar(&runs.AtOnce, "jobs", 1, "how many clusters may run at once; allow 2 cores and 4 GiB for each")
	return command
}

func gateCommand(catalogue Catalogue) *cobra.Command {
	var shared matrixFlags
	var require []string
	command := &cobra.Command{
		Use:   "gate DIR...",
		Short: "Judge a matrix from the reports that its runs left, join their shards, and refuse any that is missing or is not the one required",
		Example: "  netdrill gate --headline --images built downloaded-artifacts\n" +
			"  netdrill gate --require flannel-iptables-to-flannel-nftables,upgrade/forward downloaded-artifacts",
		Args: paths(1, math.MaxInt),
		RunE: func(cmd *cobra.Command, dirs []string) error {
			if cmd.Flags().Changed("require") {
				return gateRequired(cmd, catalogue, require, dirs, shared.summary)
			}
			return shared.judge(cmd, catalogue, func(jobs []matrix.Job) (matrix.Outcomes, error) { return matrix.Collect(jobs, dirs...) })
		},
	}
	shared.addTo(command)
	command.Flags().StringSliceVar(&require, "require", nil, "in place of a matrix, the profiles and scenarios that must be there, such as during/traffic")
	return command
}

// gateRequired judges runs that are no matrix's, such as those of during, upgrade and scale.
func gateRequired(cmd *cobra.Command, catalogue Catalogue, items, dirs []string, summary summaryFile) error {
	if err := refuseFlags(cmd, "describes a matrix, and so cannot go with --require", "profile", "k8s", "focus", "skip", "headline", "images", backgroundFlag); err != nil {
		return err
	}
	required, err := reportFlags{require: items}.required(cmd, catalogue)
	if err != nil {
		return err
	}
	runs, problems := report.FindSome(dirs...)
	if len(problems) > 0 {
		return problems[0]
	}
	runs = report.JoinShards(runs)
	gate := report.Set{Runs: runs, Problems: required.Missing(runs)}.Gate()
	return exitAfter(cmd, gate.Verdict(), summary.show(cmd, gate.Summary()))
}
