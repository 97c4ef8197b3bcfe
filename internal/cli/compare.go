package cli

import (
	"github.com/spf13/cobra"

	"github.com/netdrill/netdrill/internal/report/compare"
)

func compareCommand() *cobra.Command {
	var summary summaryFile
	command := &cobra.Command{
		Use:   "compare BASE CANDIDATE",
		Short: "Gate an upgrade: show changed verdicts, and convergence that got slower beyond the noise",
		Long: "Compare the runs below two folders. Exit status: 1 if the candidate has a failure, a new known deviation or slower\n" +
			"convergence; 2 if the runs cannot tell, as with too few repeats or a result that is missing; and otherwise 0.",
		Example: "  netdrill run --headline --repeat 5 --k8s 1.36 --artifacts before\n" +
			"  netdrill run --headline --repeat 5 --k8s 1.37 --artifacts after\n" +
			"  netdrill compare before after",
		Args: paths(2, 2),
		RunE: func(cmd *cobra.Command, dirs []string) error {
			comparison, err := compare.Folders(dirs[0], dirs[1])
			if err != nil {
				return err
			}
			if err := summary.show(cmd, comparison.Summary()); err != nil {
				return err
			}
			return exitFor(comparison.Verdict)
		},
	}
	summary.addTo(command)
	return command
}
