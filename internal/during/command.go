package during

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"al.essio.dev/pkg/shellescape"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/run"
)

// ID is that of the scenario that `netdrill during` reports.
const ID = "during/traffic"

// stopGrace is how long an interrupted command gets to tidy up.
const stopGrace = 30 * time.Second

// Options are what `netdrill during` is asked to do.
type Options struct {
	Tolerance

	// Command is run on this machine. Without one, the traffic is only watched.
	Command []string
	// For is the least time for which the traffic is watched.
	For time.Duration

	Stdin          io.Reader
	Stdout, Stderr io.Writer

	// Failure is set once the command has failed.
	Failure error
}

// Scenarios returns the one scenario, or the mistake in the options.
func (o *Options) Scenarios(profile.Profile) ([]run.Scenario, error) {
	switch {
	case o.For < 0:
		return nil, fmt.Errorf("--for must be a time such as 10m, not %s", o.For)
	case len(o.Command) == 0 && o.For == 0:
		return nil, errors.New("give a command after --, or a time to watch with --for")
	case len(o.Command) > 0:
		if _, err := exec.LookPath(o.Command[0]); err != nil { // now, and not after the boot
			return nil, err
		}
	}
	what := fmt.Sprintf("watching for %s", o.For)
	if len(o.Command) > 0 {
		what = "running " + shellescape.Quote(filepath.Base(o.Command[0])) // its arguments may be secret
	}
	play := func(ctx context.Context, handle run.Handle) (*history.History, error) {
		change := Change{ID: ID, What: what, Tolerance: o.Tolerance, Make: func(ctx context.Context, _ *Watch) error { return o.make(ctx, handle.Cluster) }}
		return change.Play(ctx, handle), nil
	}
	return []run.Scenario{{ID: ID, Summary: "holds traffic from every node while " + what, Program: &run.Program{Play: play}}}, o.Check()
}

func (o *Options) make(ctx context.Context, c *cluster.Cluster) error {
	watched := time.After(o.For)
	if len(o.Command) > 0 {
		if err := o.run(ctx, c); err != nil {
			o.Failure = fmt.Errorf("the command failed: %w", err)
			return o.Failure
		}
	}
	select {
	case <-watched:
	case <-ctx.Done():
	}
	return nil
}

func (o *Options) run(ctx context.Context, c *cluster.Cluster) error {
	kubeconfig, remove, err := kubeconfigFor(c)
	if err != nil {
		return err
	}
	defer remove()
	// Not a command.Command, which would die with netdrill: half an upgrade is worse than one that nobody watches.
	process := exec.CommandContext(ctx, o.Command[0], o.Command[1:]...)
	process.Env = append(process.Environ(), clientcmd.RecommendedConfigPathEnvVar+"="+kubeconfig)
	process.Stdin = o.Stdin
	process.Stdout = o.Stdout
	process.Stderr = o.Stderr
	process.Cancel = func() error { return process.Process.Signal(os.Interrupt) }
	process.WaitDelay = stopGrace
	return process.Run()
}

// kubeconfigFor returns a value of KUBECONFIG that leads to the cluster. If its context is not the file's current one, a file that
// only names it goes first, so that the command cannot change another cluster than is watched.
func kubeconfigFor(c *cluster.Cluster) (value string, remove func(), err error) {
	own, err := clientcmd.LoadFromFile(c.Kubeconfig)
	if err != nil || c.Context == "" || c.Context == own.CurrentContext {
		return c.Kubeconfig, func() {}, err
	}
	dir, err := os.MkdirTemp("", "netdrill-context-")
	if err != nil {
		return "", nil, err
	}
	remove = func() { _ = os.RemoveAll(dir) } // it holds nothing but a name
	first := filepath.Join(dir, "kubeconfig")
	if err := clientcmd.WriteToFile(clientcmdapi.Config{CurrentContext: c.Context}, first); err != nil {
		remove()
		return "", nil, err
	}
	return first + string(filepath.ListSeparator) + c.Kubeconfig, remove, nil
}
