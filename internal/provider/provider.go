// Package provider says how a run gets its cluster, and gives it up. Its subpackages kind and existing do that.
package provider

import (
	"context"
	"time"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/base/progress"
	"github.com/netdrill/netdrill/internal/provider/environment"
)

// Provider gives one run a cluster. Its methods are called in the order in which they stand here.
type Provider interface {
	// Describe returns what is known of the cluster before it is there. Prepare may make that more exact.
	Describe() Description
	// Prepare does all that may refuse the run outright, and changes no cluster. From then on, until ctx ends, abort may
	// be called with a LostError.
	Prepare(ctx context.Context, log *progress.Log, abort func(error)) error
	// Provide returns a cluster that has its clients. Even after an error, Release must follow.
	Provide(ctx context.Context, request Request) (Provided, error)
	// ProveHealthy proves that the cluster has recovered from a scenario that broke it.
	ProveHealthy(ctx context.Context) error
	// Failed is told of each scenario that does not pass. A LostError means that the cluster was not to blame.
	Failed(ctx context.Context) error
	// Release removes what the run has made, unless that is to be kept.
	Release(ctx context.Context) error
	// Close lets the next run begin. It must follow a Prepare that succeeded.
	Close()
}

// Name is a kind of provider.
type Name string

// Description is what is known of a cluster before it is there.
type Description struct {
	Provider Name
	// Profile has the exact version of Kubernetes, as far as that is known.
	Profile profile.Profile
	Offers  cluster.Offers
	// Cores and MemoryBytes are of the one machine that runs all the nodes. They are zero if there is none such, or it is not known yet.
	Cores       int
	MemoryBytes int64
	// Images says where the cluster's images come from, as reports give it.
	Images string
	// Flags choose the same cluster again.
	Flags []Flag
	// Environment holds facts for the report, which what is read from the cluster replaces.
	Environment map[string]string
}

// Flag is a flag of the command line. It is left out unless it has a value, or is a switch that is on.
type Flag struct {
	Name, Value string
	On          bool
}

// Request is what a run wants of its cluster.
type Request struct {
	// Needs are those of all the scenarios that will be played.
	Needs []profile.Capability
	// EvidenceDir gets the state of a cluster that does not come up.
	EvidenceDir string
}

// Provided is a cluster, and how it came to be. After an error only Took and Reused may be set.
type Provided struct {
	Cluster *cluster.Cluster
	// Took leaves out the making of images.
	Took   time.Duration
	Reused bool
	// Stays means that the cluster outlives the run, so that even an interrupted scenario must put it back.
	Stays bool
	// ScenarioLock, if a file is named, is to be held in shared mode by each scenario's process.
	ScenarioLock string
	Facts        environment.Facts
	// Drift says how a reused cluster is no longer set as it was at its boot.
	Drift []string
}

// LostError means that the provider can no longer reach what runs the cluster. Release is then not called.
type LostError struct {
	Cause error
	// Advice says how to remove what is left.
	Advice string
}

func (e LostError) Error() string { return e.Cause.Error() }

func (e LostError) Unwrap() error { return e.Cause }
