package cli

import (
	"cmp"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/report"
	"github.com/netdrill/netdrill/internal/run"
	"github.com/netdrill/netdrill/internal/upgrade"
)

const defaultArtifacts = "_artifacts"

// supersedePasses follows a command that could not start, for whatever cause. If that was to write reports, it sees to
// it that no earlier pass stands where they would have been.
func supersedePasses(cmd *cobra.Command, args []string, cause error) error {
	if cmd.Flags().Lookup("artifacts") == nil {
		return nil
	}
	options, change := readReportFlags(args)
	var earlier []*report.Run
	var pageErr error
	switch cmd.Name() {
	case upgradeName:
		options.Profile = cmp.Or(options.Profile, profile.Default)
		earlier = change.Predecessors(options)
	case matrixName:
		earlier = matrixPredecessors(options)
		pageErr = setAsideMatrixPage(report.Folder(options.Artifacts))
	default:
		if options.Profile == "" && options.Existing.Kubeconfig == "" {
			options.Profile = profile.Default
		}
		earlier = options.Predecessors()
	}
	changed, err := run.Supersede(options.Artifacts, earlier, cause.Error())
	for _, f := range changed {
		cmd.PrintErrf("The earlier pass in %s no longer counts. Its reports are kept there as *%s.\n", f, run.SupersededSuffix)
	}
	return errors.Join(pageErr, err)
}

// readReportFlags reads the flags that decide where reports go. The command's own parser stops at the first mistake.
func readReportFlags(args []string) (options run.Options, change upgrade.Options) {
	lenient := &cobra.Command{FParseErrWhitelist: cobra.FParseErrWhitelist{UnknownFlags: true}}
	flags := lenient.Flags()
	flags.StringVar(&options.Artifacts, "artifacts", defaultArtifacts, "")
	flags.StringVar(&options.Existing.Kubeconfig, "kubeconfig", "", "")
	flags.StringVar(&change.To, "to", "", "")
	shard := flags.String("shard", "", "")
	// A matrix may repeat these.
	profiles := flags.StringArray("profile", nil, "")
	versions := flags.StringArray("k8s", nil, "")
	_ = lenient.ParseFlags(args)     // what it could read is all that there is to go by
	if flags.Changed("kubeconfig") { // an empty one is a mistake, but still says which kind of cluster was meant
		options.Existing.Kubeconfig = cmp.Or(options.Existing.Kubeconfig, os.DevNull)
	}
	_ = options.Shard.UnmarshalText([]byte(*shard)) // a wrong one leaves the zero shard, which replaces every other
	options.Profile = strings.Join(*profiles, ",")
	options.Kubernetes = strings.Join(*versions, ",")
	return options, change
}

// matrixPredecessors is Options.Predecessors for lists of profiles and versions.
func matrixPredecessors(lists run.Options) []*report.Run {
	profiles := profile.BuiltIn()
	if lists.Profile != "" {
		profiles = strings.Split(lists.Profile, ",")
	}
	var runs []*report.Run
	for _, reference := range profiles {
		for version := range strings.SplitSeq(lists.Kubernetes, ",") {
			job := run.Options{Artifacts: lists.Artifacts, Shard: lists.Shard, Profile: strings.TrimSpace(reference), Kubernetes: strings.TrimSpace(version)}
			runs = append(runs, job.Predecessors()...)
		}
	}
	slices.SortFunc(runs, func(a, b *report.Run) int { return strings.Compare(a.Name(), b.Name()) })
	return slices.CompactFunc(runs, func(a, b *report.Run) bool { return a.Name() == b.Name() })
}

// setAsideMatrixPage leaves alone a page that is a single run's, or that netdrill did not write.
func setAsideMatrixPage(artifacts report.Folder) error {
	ours := artifacts.CheckReplaceable(report.PageFile) == nil
	if !ours || artifacts.HoldsRun() {
		return nil
	}
	return run.SetAside(artifacts.File(report.PageFile))
}
