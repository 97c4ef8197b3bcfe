package cli

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/provider/existing"
	"github.com/netdrill/netdrill/internal/report"
	"github.com/netdrill/netdrill/internal/run"
	"github.com/netdrill/netdrill/internal/run/matrix"
)

func runCommand(catalogue Catalogue) *cobra.Command {
	options := newOptions()
	command := &cobra.Command{
		Use:   "run",
		Short: "Boot a cluster and run the scenarios, or run those that disturb nothing on an existing one",
		Example: "  netdrill run\n" +
			"  netdrill run --profile my-stack.yaml --k8s 1.37\n" +
			"  netdrill run --focus '^udp/' --keep\n" +
			"  netdrill run --shard 2/4 --fail-fast --timeout 10m\n" +
			"  netdrill run --headline --repeat 5\n" +
			"  netdrill run --kubeconfig staging.yaml --agent-image \"$AGENT\"",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := chooseCluster(cmd, &options); err != nil {
				return err
			}
			return runScenarios(cmd, options, catalogue)
		},
	}
	addClusterFlags(command, &options)
	addConductFlags(command, &options.Conduct)
	addShardFlag(command, &options.Shard)
	flags := command.Flags()
	flags.StringVar(&options.Focus, "focus", "", "run only the scenarios whose ids match this regular expression")
	flags.StringVar(&options.Skip, "skip", "", skipUsage)
	flags.Int64Var(&options.Seed, "seed", 0, "the seed for the scenarios' order and for Ginkgo (default: random)")
	flags.IntVar(&options.Parallel, "parallel", 0, "how many scenarios that disturb nothing may run at once; with 1, none shares an outage either (default: by cores, nodes and load)")
	flags.BoolVar(&options.Headline, "headline", false, "run only the headline scenarios, and with --kubeconfig also "+run.Canary)
	flags.IntVar(&options.Repeat, "repeat", 1, "how many times to play the scenarios on the one cluster, as samples to compare")
	addExistingFlags(command, &options.Existing)
	flags.BoolVar(&options.Existing.LoadBalancers, "load-balancers", false, "with --kubeconfig: ask the cluster for load balancers, which may be public and cost money")
	flags.String(matrix.ErrorFileFlag, "", "a file to which to write the error, if there is one")
	flags.Lookup(matrix.ErrorFileFlag).Hidden = true
	return command
}

func newOptions() run.Options {
	return run.Options{Make: os.Getenv("NETDRILL_FROM_MAKE") != "", Repeat: 1}
}

func addClusterFlags(command *cobra.Command, options *run.Options) {
	flags := command.Flags()
	flags.StringVar(&options.Profile, "profile", profile.Default, "a built-in profile's name, or a profile file")
	flags.StringVar(&options.Kubernetes, "k8s", "", "the Kubernetes version, such as 1.37 or v1.37.2 (default: the profile's)")
	flags.StringVar(&options.Artifacts, "artifacts", defaultArtifacts, "the folder for reports, histories and evidence")
	flags.StringVar(&options.Images, "images", "auto", "where images come from: auto, official (not yet run) or built")
	flags.BoolVar(&options.Keep, "keep", false, "leave the cluster up, and reuse it while its profile, version and images are the same")
	addBackgroundFlag(command, &options.BackgroundServices)
}

func addExistingFlags(command *cobra.Command, target *existing.Target) {
	flags := command.Flags()
	flags.StringVar(&target.Kubeconfig, "kubeconfig", "", "use the existing cluster in this file, in place of booting one")
	flags.StringVar(&target.Context, "context", "", "with --kubeconfig: the context (default: the file's current one)")
	flags.StringVar(&target.AgentImage, "agent-image", "", "with --kubeconfig: the agent's image, as the nodes can pull it")
	flags.StringSliceVar(&target.Nodes, "nodes", nil, "with --kubeconfig: the nodes to use (default: every ready node)")
	flags.BoolVar(&target.NoNodePorts, "no-node-ports", false, "with --kubeconfig: open no node ports, as where a firewall stops them between nodes")
}

const skipUsage = "leave out the scenarios whose ids match this regular expression"

func addShardFlag(command *cobra.Command, shard *report.Shard) {
	command.Flags().TextVar(shard, "shard", report.Shard{}, "play only part `I/N` of the scenarios, such as 2/4; gate joins the parts")
}

func addConductFlags(command *cobra.Command, conduct *run.Conduct) {
	flags := command.Flags()
	flags.BoolVar(&conduct.FailFast, "fail-fast", false, "stop at the first scenario that fails or is inconclusive")
	flags.DurationVar(&conduct.Timeout, "timeout", 0, "stop after this long, such as 10m, then clean up and write reports that do not pass")
	flags.BoolVar(&conduct.Verbose, "verbose", false, "also print each deadline, and how it follows from the profile")
}

func runScenarios(cmd *cobra.Command, options run.Options, catalogue Catalogue) error {
	scenarios, err := catalogue()
	if err != nil {
		return err
	}
	result, err := run.Run(cmd.Context(), options, scenarios, cmd.OutOrStdout())
	if result == nil {
		return err
	}
	return exitAfter(cmd, result.Gate(), err)
}

// chooseCluster refuses the flags that are for the other kind of cluster, so that neither is used by mistake.
func chooseCluster(cmd *cobra.Command, options *run.Options) error {
	flags := cmd.Flags()
	if !flags.Changed("kubeconfig") {
		return refuseFlags(cmd, "needs --kubeconfig", "context", "agent-image", "nodes", "no-node-ports", "load-balancers")
	}
	if options.Existing.Kubeconfig == "" {
		return errors.New("--kubeconfig names no file")
	}
	options.Make = false
	if !flags.Changed("profile") {
		options.Profile = ""
	}
	return refuseFlags(cmd, "is for a cluster that netdrill boots, and not for --kubeconfig", "k8s", "images", "keep")
}

// refuseFlags returns an error that names the first of some flags that was given.
func refuseFlags(cmd *cobra.Command, why string, names ...string) error {
	if i := slices.IndexFunc(names, cmd.Flags().Changed); i >= 0 {
		return fmt.Errorf("--%s %s", names[i], why)
	}
	return nil
}
