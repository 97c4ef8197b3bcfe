// Package drill is one recorded trial on a cluster. It begins, acts, makes claims, and finishes with a history, from
// which the check package gives the verdict. Scenarios and scripts are both played with it.
//
// Whatever cannot be done is an error, which the caller hands to Finish. A Drill is for one goroutine.
package drill

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	networkingv1 "k8s.io/api/networking/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/drill/company"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/kube"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/probe"
	"github.com/netdrill/netdrill/framework/profile"
)

// Config says what a drill is called, and where it is played.
type Config struct {
	// ID is the scenario's, by which known deviations name it.
	ID      string
	Cluster *cluster.Cluster
	// EvidenceDir gets the cluster's state if the drill does not pass.
	EvidenceDir string
	// Links, if it is set, is a prober whose connections to the clients the drill shares, as they are costly to make.
	Links *probe.Prober
	// Company, if it is set, is the drill's place among others that watch the same outage.
	Company company.Member
	// Log, if it is set, is told of each action and fault.
	Log func(line string)
}

// Drill is one trial. Its exported fields are set once it has begun.
type Drill struct {
	Config
	API      *cluster.API
	Recorder *history.Recorder
	Prober   *probe.Prober
	Versions profile.Versions
	// Namespace is the drill's own. It may create others.
	Namespace string

	watcher *kube.Watcher
	// stops end what goes on recording by itself.
	stops      []func()
	namespaces []string
	services   []*Service
	policies   []*networkingv1.NetworkPolicy
	outages    []*Outage
	cleanUps   []func(context.Context) error
	diagnoses  []history.Diagnosis
}

// Begin starts a drill's history, and gives it a namespace. Even with an error it returns a drill, which must be
// finished or discarded.
func Begin(ctx context.Context, config Config) (*Drill, error) {
	c := config.Cluster
	d := &Drill{Config: config, Recorder: history.NewRecorder(config.ID, c.Profile.Timings.SyncPeriod)}
	if d.Log == nil {
		d.Log = func(string) {}
	}
	if config.Links != nil {
		d.Prober = config.Links.Fork(d.Recorder)
	} else {
		d.Prober = probe.New(c, d.Recorder)
	}
	d.stops = append(d.stops, d.Prober.Close)
	return d, d.begin(ctx)
}

func (d *Drill) begin(ctx context.Context) (err error) {
	d.API, err = d.Cluster.API()
	if err != nil {
		return couldNot("connect to the API server", err)
	}
	d.Versions, err = d.Cluster.Versions(ctx)
	if err != nil {
		return couldNot("find the versions of the cluster's components", err)
	}
	d.Recorder.AddDeviations(d.Cluster.Profile.Deviations(d.ID, d.Versions)...)

	d.stops = append(d.stops, watchLoad(d.Cluster, d.Recorder))
	d.watcher = kube.NewWatcher(ctx, d.API, d.Recorder)
	d.stops = append(d.stops, d.watcher.Stop)
	if err := d.watcher.Nodes(ctx); err != nil {
		return couldNot("watch the API", err)
	}

	d.Namespace, err = d.createNamespace(ctx, d.ID)
	if err != nil {
		return couldNot("create a namespace", err)
	}
	d.Prober.Namespace = d.Namespace
	return couldNot("watch the API", d.watcher.Backends(ctx, d.Namespace, ""))
}

// AddNamespace creates a further namespace, and returns its name, by which the model knows it too.
func (d *Drill) AddNamespace(ctx context.Context, hint string) (string, error) {
	name, err := d.createNamespace(ctx, hint)
	if err != nil {
		return "", err
	}
	return name, d.watcher.Backends(ctx, name, name)
}

func (d *Drill) createNamespace(ctx context.Context, hint string) (string, error) {
	namespace := kube.NewNamespace(d.Cluster, hint)
	_, err := d.API.CoreV1().Namespaces().Create(ctx, namespace, metav1.CreateOptions{})
	if apierrors.IsAlreadyExists(err) || apierrors.IsForbidden(err) {
		return "", err
	}
	// After any other error it may exist, as only the reply may have been lost.
	d.namespaces = append(d.namespaces, namespace.Name)
	return namespace.Name, err
}

// WatchServices records the changes of the Services in the drill's own namespace. A caller that knows more of them than
// the API shows records them itself instead.
func (d *Drill) WatchServices(ctx context.Context) error {
	return couldNot("watch the API", d.watcher.Services(ctx, d.Namespace))
}

// Act records that the caller is about to disturb something, and returns the start of that cause.
func (d *Drill) Act(what string) history.Moment {
	return d.record(history.Event{Kind: history.Action, What: what})
}

func (d *Drill) record(event history.Event) history.Moment {
	d.Log(event.What)
	return history.Moment{What: event.What, Began: d.Recorder.AddEvent(event)}
}

// State returns what the model needs to know of some pods, and of the Services that CreateService made, as the caller
// last left those.
func (d *Drill) State(pods model.Pods) model.State {
	state := model.State{Namespace: d.Namespace, Domain: d.Cluster.DNS.Domain, Nodes: kube.Nodes(d.Cluster), Pods: pods}
	for _, policy := range d.policies {
		state.Policies = append(state.Policies, kube.Policies(policy, kube.Namespace{Name: d.Namespace, Pods: pods})...)
	}
	for _, service := range d.services {
		state.Services = append(state.Services, service.Current())
	}
	return state
}

// AwaitView waits, as set-up, until the API's objects meet a condition, and returns the first time from since on at
// which they did. unmet returns nil for a view that meets it, and otherwise says what is lacking.
func (d *Drill) AwaitView(ctx context.Context, what string, since time.Time, unmet func(history.View) error) (time.Time, error) {
	var at time.Time
	refusals := kube.NewRefusals(d.API, d.Namespace)
	err := cluster.Await(ctx, what, func(ctx context.Context) error {
		h := d.Recorder.Snapshot()
		var met bool
		at, met = h.When(since, func(view history.View) bool { return unmet(view) == nil })
		if met {
			return nil
		}
		if !d.Cluster.Offers.Dedicated { // a cluster of our own has no such policy, and a fault may keep its API from answering
			if err := refusals.Lasting(ctx); err != nil {
				return cluster.Hopeless(err)
			}
		}
		// The view at the end has only changes that When has seen too, unless the clock was set back.
		return cmp.Or(unmet(h.ViewAt(h.Ended)), errors.New("the clock has been set back"))
	})
	return at, kube.WithLastWarning(ctx, d.API, err, d.namespaces...)
}

// couldNot explains an error, if there was one.
func couldNot(step string, err error) error {
	if err != nil {
		return fmt.Errorf("could not %s: %w", step, err)
	}
	return nil
}
