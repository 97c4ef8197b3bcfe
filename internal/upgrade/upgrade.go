// Package upgrade takes a cluster from one profile to another in place, under traffic, and plays the headline scenarios on the result.
package upgrade

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/during"
	"github.com/netdrill/netdrill/internal/provider/kind"
	"github.com/netdrill/netdrill/internal/report"
	"github.com/netdrill/netdrill/internal/run"
)

// The ids of the scenarios that change the cluster.
const (
	ForwardID = "upgrade/forward"
	BackID    = "upgrade/rollback"
)

// Options are what `netdrill upgrade` is asked to do, beside what any run is.
type Options struct {
	during.Tolerance

	// To is the profile to go to, if it is another. ToKubernetes is the version, if it is not the one that the run starts from.
	To, ToKubernetes string
	Drain, Rollback  bool
}

// Plan returns the options of a run that makes the upgrade, or the reason for which that cannot be made.
func (o Options) Plan(options run.Options, catalogue []run.Scenario) (run.Options, error) {
	if o.To == "" && o.ToKubernetes == "" {
		return options, errors.New("say what to upgrade to, with --to or --to-k8s")
	}
	clusters, err := o.provider(options, run.IDs(catalogue))
	if err != nil {
		return options, err
	}
	from, to := clusters.Profiles()
	if err := cmp.Or(o.Check(), checkInPlace(from, to, o.Rollback)); err != nil {
		return options, err
	}
	headline, err := run.Select(catalogue, options.Focus, options.Skip, options.Focus == "")
	if err != nil {
		return options, err
	}

	u := upgrade{o, clusters}
	scenarios := append([]run.Scenario{u.scenario(kind.Forward)}, headline...)
	if o.Rollback {
		scenarios = append(scenarios, u.scenario(kind.Back))
	}
	options.Provider = clusters
	options.Programs = func(profile.Profile) ([]run.Scenario, error) { return scenarios, nil }
	return options, nil
}

func (o Options) provider(options run.Options, ids []string) (*kind.Upgrade, error) {
	references := [2]string{options.Profile, cmp.Or(o.To, options.Profile)}
	versions := [2]string{options.Kubernetes, cmp.Or(o.ToKubernetes, options.Kubernetes)}
	var profiles [2]profile.Profile
	for i, reference := range references {
		loaded, err := profile.Load(reference, ids...)
		if err != nil {
			return nil, err
		}
		profiles[i], err = options.WithBackground(loaded)
		if err != nil {
			return nil, err
		}
	}
	name := Name(profiles[0].Name, profiles[1].Name)
	var providers [2]*kind.Provider
	for i, p := range profiles {
		p.Name = name
		var err error
		providers[i], err = kind.New(p, kind.Options{Reference: references[i], Kubernetes: versions[i], Images: options.Images, Keep: options.Keep})
		if err != nil {
			return nil, err
		}
	}
	return kind.NewUpgrade(providers[0], providers[1]), nil
}

// Predecessors returns the saved runs that an upgrade's would replace, or all upgrades if it cannot be told which it is.
func (o Options) Predecessors(options run.Options) []*report.Run {
	from, noFrom := profile.Load(options.Profile)
	to, noTo := profile.Load(cmp.Or(o.To, options.Profile))
	return slices.DeleteFunc(run.SavedRuns(options.Artifacts), func(saved *report.Run) bool {
		_, upgraded := saved.Scenario(ForwardID)
		return !upgraded || noFrom == nil && noTo == nil && saved.Profile != Name(from.Name, to.Name)
	})
}

// Name returns what reports call the cluster that was taken from one profile to another. It is neither's, as no gate may take it for
// one that was booted so.
func Name(from, to string) string {
	if from == to {
		return from + "-upgraded"
	}
	return from + "-to-" + to
}

type upgrade struct {
	Options

	clusters *kind.Upgrade
}

func (u upgrade) scenario(direction kind.Direction) run.Scenario {
	scenario := run.Scenario{ID: ForwardID, Summary: "changes the cluster in place, under traffic from every node", Disruptive: true, Turn: run.First}
	play := u.forward
	if direction == kind.Back {
		scenario = run.Scenario{ID: BackID, Summary: "changes it back, under the same traffic", Disruptive: true, Turn: run.Last}
		play = func(ctx context.Context, handle run.Handle) (*history.History, error) {
			h, _ := u.change(ctx, handle, BackID, kind.Back)
			return h, nil
		}
	}
	scenario.Program = &run.Program{Play: play}
	return scenario
}

// forward also lists what Kubernetes leaves open, as the cluster has it before and after.
func (u upgrade) forward(ctx context.Context, handle run.Handle) (*history.History, error) {
	from, to := u.clusters.Profiles()
	if err := checkVersions(from, to, u.Rollback); err != nil { // only now are those known that a node image brings
		return nil, err
	}
	before, err := survey(ctx, handle.Cluster)
	if err != nil {
		return nil, fmt.Errorf("survey the cluster before the change: %w", err)
	}
	h, arrived := u.change(ctx, handle, ForwardID, kind.Forward)
	if !arrived {
		return h, nil
	}
	handle.ReadEnvironment(ctx, map[string]string{"upgradedFrom": describe(from)})
	after, err := survey(ctx, handle.Cluster)
	if err != nil {
		stop(h, fmt.Errorf("could not survey the cluster after the change: %w", err))
		return h, nil
	}
	h.Observations = append(h.Observations, sideBySide(before, after)...)
	return h, nil
}

// change returns the traffic's history, and whether the cluster is now healthy, and as the other profile says.
func (u upgrade) change(ctx context.Context, handle run.Handle, id string, direction kind.Direction) (h *history.History, arrived bool) {
	from, to := u.clusters.Profiles()
	if direction == kind.Back {
		from, to = to, from
	}
	what := fmt.Sprintf("going from %s to %s", describe(from), describe(to))
	if describe(from) == describe(to) {
		what = "changing " + to.CNI.Name
	}
	changed := false
	h = during.Change{
		ID: id, What: what, Tolerance: u.Tolerance,
		Make: func(ctx context.Context, watch *during.Watch) error {
			err := u.clusters.Change(ctx, direction, u.Drain, watch)
			changed = err == nil
			return err
		},
	}.Play(ctx, handle)
	if !changed {
		return h, false
	}
	if err := u.clusters.Arrive(ctx, direction); err != nil {
		stop(h, fmt.Errorf("the cluster is not healthy after the change: %w", err))
		return h, false
	}
	return h, true
}

func describe(p profile.Profile) string {
	proxy := "kube-proxy in " + p.ProxyMode + " mode"
	if !p.HasKubeProxy() {
		proxy = "no kube-proxy"
	}
	return fmt.Sprintf("%s with %s and %s", p.Kubernetes, p.CNI.Name, proxy)
}

// stop keeps a history from passing, for what went wrong after its traffic had ended.
func stop(h *history.History, reason error) {
	if h.Ending.Kind == history.Completed {
		h.Ending = history.Ending{Kind: history.Stopped, Reason: reason.Error()}
	}
}
