package cli

import (
	"errors"
	"fmt"
	"math"

	"github.com/spf13/cobra"

	"github.com/netdrill/netdrill/internal/base/atomicfile"
	"github.com/netdrill/netdrill/internal/report"
	"github.com/netdrill/netdrill/internal/report/html"
	"github.com/netdrill/netdrill/internal/report/rejudge"
	"github.com/netdrill/netdrill/internal/run"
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
			return f.run(cmd, dirs, catalogue)
		},
	}
	flags := command.Flags()
	flags.StringVar(&f.out, "out", "_report", "the folder for report.html, junit.xml and summary.md")
	flags.StringSliceVar(&f.require, "require", nil, "what must be there: PROFILE, PROFILE@VERSION, a scenario's id, or a pattern such as 'udp/*'")
	flags.StringSliceVar(&f.deadlines, "deadline", nil, "judge under another deadline, as NAME=TIME")
	return command
}

// reportOutputs are the files that `netdrill report` writes.
var reportOutputs = []string{report.JUnitFile, report.PageFile, report.SummaryFile}

// run changes no file until the whole request is known to be sound.
func (f reportFlags) run(cmd *cobra.Command, dirs []string, catalogue Catalogue) error {
	required, err := f.required(cmd, catalogue)
	if err != nil {
		return err
	}
	deadlines, err := rejudge.ParseDeadlines(f.deadlines)
	if err != nil {
		return err
	}
	out := report.Folder(f.out)
	if err := checkOut(out); err != nil {
		return err
	}
	saved, err := rejudge.Find(dirs, deadlines)
	if err != nil {
		return err
	}

	// However this ends, an earlier pass must not be taken for its result.
	if err := out.RemoveReports(reportOutputs...); err != nil {
		return err
	}
	set, err := saved.Judge(cmd.Context())
	if err != nil {
		return err
	}
	set.Problems = append(set.Problems, required.Missing(set.Runs)...)
	gate := set.Gate()
	summary := gate.Summary()
	err = errors.Join(
		set.SaveJUnit(out),
		html.Save(set, out),
		atomicfile.Write(out.File(report.SummaryFile), []byte(report.SummaryMark+summary.Markdown())),
		summary.Print(cmd.OutOrStdout()),
	)
	if err != nil {
		return err
	}
	cmd.Printf("Reports: %s\n", out)
	return exitFor(gate.Verdict())
}

func (f reportFlags) required(cmd *cobra.Command, catalogue Catalogue) (rejudge.Required, error) {
	scenarios, err := catalogue()
	if err != nil {
		return rejudge.Required{}, err
	}
	if cmd.Flags().Changed("require") && len(f.require) == 0 {
		return rejudge.Required{}, errors.New("--require names nothing")
	}
	return rejudge.ParseRequired(f.require, run.IDs(scenarios))
}

func checkOut(out report.Folder) error {
	if out == "" {
		return errors.New("--out names no folder")
	}
	if out.HoldsRun() {
		return fmt.Errorf("%s holds a run, whose own reports would be lost: choose another --out", out)
	}
	if err := out.CheckReplaceable(reportOutputs...); err != nil {
		return err
	}
	return run.Writable(string(out))
}
