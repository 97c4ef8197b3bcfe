package cli

import (
	"context"
	"errors"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"github.com/netdrill/netdrill/internal/base/cache"
	"github.com/netdrill/netdrill/internal/base/progress"
	"github.com/netdrill/netdrill/internal/monitor"
	"github.com/netdrill/netdrill/internal/monitor/health"
	"github.com/netdrill/netdrill/internal/provider/image"
	"github.com/netdrill/netdrill/internal/provider/kind"
)

const imageValue = "image"

var errNoImage = errors.New("--image must name an image that the nodes can pull; `netdrill agent-image --push` makes it")

// valueFlags set the chart's values.
type valueFlags struct {
	files, assignments []string
	image              string
	watch              []string
	hostNetwork        bool
}

func (f *valueFlags) addTo(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(&f.image, "image", "", "the `REF` that agent-image --push printed")
	flags.StringSliceVar(&f.watch, "watch", nil, "a Service, as `namespace/name`, to which every node must be able to connect; may be repeated")
	flags.BoolVar(&f.hostNetwork, "host-network", false, "probe from each node's own network too")
	flags.StringArrayVarP(&f.files, "values", "f", nil, "a `file` of the chart's values, such as tolerations and pull secrets")
	flags.StringArrayVar(&f.assignments, "set", nil, "one of the chart's values, as `key=value`, such as interval=30s")
}

// read lays the flags that stand for one value over the rest.
func (f *valueFlags) read(cmd *cobra.Command) (monitor.Values, error) {
	values, err := monitor.ReadValues(f.files, f.assignments)
	if err != nil {
		return nil, err
	}
	if reference := strings.TrimSpace(f.image); reference != "" {
		values[imageValue] = reference
	}
	if cmd.Flags().Changed("host-network") {
		values["hostNetwork"] = f.hostNetwork
	}
	for _, service := range f.watch {
		watched, _ := values["watch"].([]any) // there may be none yet
		values["watch"] = append(watched, strings.TrimSpace(service))
	}
	return values, nil
}

func namesImage(values monitor.Values) bool {
	return values[imageValue] != nil && values[imageValue] != ""
}

func monitorManifestsCommand() *cobra.Command {
	var own valueFlags
	var namespace string
	command := &cobra.Command{
		Use:     "manifests",
		Short:   "Print what install would apply",
		Example: "  netdrill monitor manifests --image \"$AGENT\" > monitor.yaml",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			values, err := own.read(cmd)
			if err != nil {
				return err
			}
			if !namesImage(values) {
				return errNoImage
			}
			release, err := monitor.Render(namespace, values)
			if err != nil {
				return err
			}
			text, err := release.Manifests()
			if err == nil {
				_, err = cmd.OutOrStdout().Write(text)
			}
			return err
		},
	}
	own.addTo(command)
	addNamespaceFlag(command, &namespace)
	return command
}

func monitorInstallCommand() *cobra.Command {
	var where monitorFlags
	var own valueFlags
	command := &cobra.Command{
		Use:   "install",
		Short: "Install the monitor, or change it, and wait for its first round",
		Long: "Install the monitor, or change it, and wait for its first round. What is not given goes back to its default.\n" +
			"A cluster that netdrill has kept needs no --image.",
		Example: "  netdrill monitor install --kubeconfig production.yaml --image \"$AGENT\" --watch shop/checkout",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			values, err := own.read(cmd)
			if err != nil {
				return err
			}
			return installMonitor(cmd, &where, values)
		},
	}
	where.addTo(command)
	own.addTo(command)
	return command
}

func installMonitor(cmd *cobra.Command, where *monitorFlags, values monitor.Values) error {
	ctx, log := cmd.Context(), progress.New(cmd.OutOrStdout())
	m, server, err := where.connect()
	if err != nil {
		return err
	}
	if !namesImage(values) {
		values[imageValue] = "yet-to-be-made"
		if _, err := monitor.Render(m.Namespace, values); err != nil { // now, and not after the image's build
			return err
		}
		values[imageValue], err = loadIntoKept(ctx, log, server)
		if err != nil {
			return err
		}
	}
	release, err := monitor.Render(m.Namespace, values)
	if err != nil {
		return err
	}

	log.Printf("using the context %q, at %s", where.target.Context, server)
	if err := log.Step("apply the chart in the namespace "+m.Namespace, func() error { return m.Apply(ctx, release) }); err != nil {
		return err
	}
	var status health.Status
	err = log.Step("start the monitor", func() (err error) {
		status, err = m.AwaitFirstRound(ctx, release.Settings)
		return err
	})
	if err != nil {
		return errors.Join(err, errors.New("what was applied stays until you install again, or `netdrill monitor uninstall`"))
	}
	return monitor.Print(cmd.OutOrStdout(), status)
}

// loadIntoKept gives the monitor's image to the cluster at a server, if netdrill booted that, and returns its name.
func loadIntoKept(ctx context.Context, log *progress.Log, server string) (string, error) {
	store, err := cache.Open()
	if err != nil {
		return "", err
	}
	kept := kind.FindKept(store, server)
	if kept == nil {
		return "", errNoImage
	}
	archive, err := image.Builder{Store: store, Log: log}.Monitor(ctx, runtime.GOARCH)
	if err != nil {
		return "", err
	}
	return archive.Name, log.Step("give the image to the kept cluster's nodes", func() error { return kind.Load(ctx, kept, archive) })
}
