package cli

import (
	"errors"
	"fmt"
	"math"

	"github.com/spf13/cobra"

	"github.com/netdrill/netdrill/internal/atomicfile"
	"github.com/netdrill/netdrill/internal/page"
	"github.com/netdrill/netdrill/internal/rejudge"
	"github.com/netdrill/netdrill/internal/report"
	"github.com/netdrill/netdrill/internal/runner"
)

type reportFlags struct {
	out                string
	require, deadlines []string
}

func reportCommand(catalogue Catalogue) *cobra.Command {
	var f reportFlags
	command := &cobra.Command{
		Use:   "report DIR...",
		Short: "Judge saved runs again, merge them, and write HTML, JUnit and Markdown",
		Long: "Judge the runs below some folders again from their histories, without a cluster. Runs of one profile and version\n" +
			"are merged, and the worst verdict of each scenario stands. The runs' own files are left as they are.",
		Example: "  netdrill report _artifacts\n" +
			"  netdrill report machine-a machine-b --require 'flannel-nftables,cilium-ebpf@1.37,*/*'\n" +
			"  netdrill report _artifacts --deadline programming=2s",
		Args: paths(1, math.MaxInt),
		RunE: func(cmd *cobra.Command, dirs []string) error {
			out := report.Folder(f.out)
			if out.HoldsRun() {
				return fmt.Errorf("%s holds a run, whose own reports would be lost: choose another --out", out)
			}
			if err := runner.Writable(f.out); err != nil {
				return err
			}
			set, err := f.judge(cmd, dirs, catalogue)
			if err != nil {
				// An earlier pass must not be taken for this request's.
				return errors.Join(err, out.RemoveReports())
			}
			summary := set.Summary()
			err = errors.Join(set.SaveJUnit(out), page.Save(set, out), atomicfile.Write(out.File(report.SummaryFile), []byte(summary.Markdown())))
			if err := errors.Join(err, summary.Print(cmd.OutOrStdout())); err != nil {
				return err
			}
			cmd.Printf("Reports: %s\n", out)
			return exitFor(set.Verdict())
		},
	}
	flags := command.Flags()
	flags.StringVar(&f.out, "out", "_report", "the folder for report.html, junit.xml and summary.md")
	flags.StringSliceVar(&f.require, "require", nil, "what must be there: PROFILE, PROFILE@VERSION, a scenario's id, or a pattern such as 'udp/*'")
	flags.StringSliceVar(&f.deadlines, "deadline", nil, "judge under another deadline, as NAME=TIME")
	return command
}

func (f reportFlags) judge(cmd *cobra.Command, dirs []string, catalogue Catalogue) (set report.Set, err error) {
	scenarios, err := catalogue()
	if err != nil {
		return set, err
	}
	if cmd.Flags().Changed("require") && len(f.require) == 0 {
		return set, errors.New("--require names nothing")
	}
	required, err := rejudge.ParseRequired(f.require, runner.IDs(scenarios))
	if err != nil {
		return set, err
	}
	deadlines, err := rejudge.ParseDeadlines(f.deadlines)
	if err != nil {
		return set, err
	}
	set, err = rejudge.Folders(cmd.Context(), dirs, deadlines)
	set.Problems = append(set.Problems, required.Missing(set.Runs)...)
	return set, err
}
