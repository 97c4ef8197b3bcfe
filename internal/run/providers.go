package run

import (
	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/provider"
	"github.com/netdrill/netdrill/internal/provider/existing"
	"github.com/netdrill/netdrill/internal/provider/kind"
	"github.com/netdrill/netdrill/internal/run/session"
)

// This file is all that knows which providers there are.

func (o Options) namesExistingCluster() bool { return o.Existing.Kubeconfig != "" }

func (o Options) loadProfile(scenarios []string) (profile.Profile, error) {
	if o.namesExistingCluster() && o.Profile == "" {
		return existing.DefaultProfile()
	}
	return profile.Load(o.Profile, scenarios...)
}

// newProvider returns the one that the options choose.
func (o Options) newProvider(p profile.Profile) (provider.Provider, error) {
	p, err := o.WithBackground(p)
	switch {
	case err != nil:
		return nil, err
	case o.Provider != nil:
		return o.Provider, nil
	case o.namesExistingCluster():
		return existing.New(o.Existing, p, o.Profile)
	default:
		return kind.New(p, kind.Options{Reference: o.Profile, Kubernetes: o.Kubernetes, Images: o.Images, Keep: o.Keep})
	}
}

// Attach gives the cluster of a session its machines, which cannot be passed from one process to another.
func Attach(s session.Session) {
	if s.Provider == kind.Name {
		kind.Attach(s.Cluster)
	}
}
