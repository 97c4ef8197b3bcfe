package cli

import (
	"encoding/json"
	"errors"
	"io/fs"
	"path"

	"github.com/spf13/cobra"

	"github.com/netdrill/netdrill/charts"
	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/internal/base/progress"
	"github.com/netdrill/netdrill/internal/monitor"
	"github.com/netdrill/netdrill/internal/provider/existing"
)

func monitorCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "monitor",
		Short: "Keep a changing canary in a cluster, which names any node whose proxy stops following Services",
		Example: "  netdrill monitor install --kubeconfig production.yaml --image \"$AGENT\"\n" +
			"  netdrill monitor status --kubeconfig production.yaml",
		Args: cobra.NoArgs,
		// Without this, cobra would answer a misspelt command with help and exit status 0.
		RunE: func(*cobra.Command, []string) error {
			return errors.New("usage: netdrill monitor install | status | uninstall | manifests | rules | dashboard")
		},
	}
	command.AddCommand(
		monitorInstallCommand(), monitorStatusCommand(), monitorUninstallCommand(), monitorManifestsCommand(),
		chartFileCommand("rules", "Print the alert rules, for Prometheus", charts.RulesFile),
		chartFileCommand("dashboard", "Print the dashboard, for Grafana", charts.DashboardFile),
	)
	return command
}

// monitorFlags say which monitor is meant.
type monitorFlags struct {
	target    existing.Target
	namespace string
}

func (f *monitorFlags) addTo(command *cobra.Command) {
	command.Flags().StringVar(&f.target.Kubeconfig, "kubeconfig", "", "the file that has the cluster (required)")
	command.Flags().StringVar(&f.target.Context, "context", "", "the context (default: the file's current one)")
	addNamespaceFlag(command, &f.namespace)
}

func addNamespaceFlag(command *cobra.Command, namespace *string) {
	command.Flags().StringVarP(namespace, "namespace", "n", monitor.DefaultNamespace, "the monitor's namespace")
}

// connect sends no request.
func (f *monitorFlags) connect() (m monitor.Monitor, server string, err error) {
	if f.target.Kubeconfig == "" {
		return m, "", errors.New("--kubeconfig must name the cluster's file; KUBECONFIG is ignored, so that no cluster is used by mistake")
	}
	if err := monitor.CheckNamespace(f.namespace); err != nil {
		return m, "", err
	}
	f.target, server, err = f.target.Resolve()
	if err != nil {
		return m, "", err
	}
	api, err := (&cluster.Cluster{Kubeconfig: f.target.Kubeconfig, Context: f.target.Context}).API()
	return monitor.Monitor{API: api, Namespace: f.namespace}, server, err
}

func monitorStatusCommand() *cobra.Command {
	var where monitorFlags
	var asJSON bool
	command := &cobra.Command{
		Use:   "status",
		Short: "Show a row for each node",
		Long: "Show a row for each node. Exit status: 1 if a node is stale or broken, a watched Service cannot be reached, or the\n" +
			"cluster has stalled; 2 if anything is in doubt, such as a silent node; and otherwise 0.",
		Example: "  netdrill monitor status --kubeconfig production.yaml --json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			m, _, err := where.connect()
			if err != nil {
				return err
			}
			status, err := m.Status(cmd.Context())
			switch {
			case err != nil:
				return err
			case asJSON:
				return exitAfter(cmd, status.Verdict, json.NewEncoder(cmd.OutOrStdout()).Encode(status))
			default:
				return exitAfter(cmd, status.Verdict, monitor.Print(cmd.OutOrStdout(), status))
			}
		},
	}
	where.addTo(command)
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return command
}

func monitorUninstallCommand() *cobra.Command {
	var where monitorFlags
	command := &cobra.Command{
		Use:     "uninstall",
		Short:   "Remove the monitor, and its namespace if the monitor made that",
		Example: "  netdrill monitor uninstall --kubeconfig production.yaml",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			m, server, err := where.connect()
			if err != nil {
				return err
			}
			log := progress.New(cmd.OutOrStdout())
			log.Printf("using the context %q, at %s", where.target.Context, server)
			return log.Step("remove the monitor", func() error {
				found, err := m.Uninstall(cmd.Context())
				if err == nil && !found {
					log.Printf("there is no monitor in the namespace %s", m.Namespace)
				}
				return err
			})
		},
	}
	where.addTo(command)
	return command
}

func chartFileCommand(name, short, file string) *cobra.Command {
	return &cobra.Command{
		Use:     name,
		Short:   short,
		Example: "  netdrill monitor " + name + " > netdrill-" + path.Base(file),
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			text, err := fs.ReadFile(charts.Monitor(), file)
			if err == nil {
				_, err = cmd.OutOrStdout().Write(text)
			}
			return err
		},
	}
}
