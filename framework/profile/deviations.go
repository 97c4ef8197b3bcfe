package profile

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/internal/base/yamlfile"
)

// KnownDeviation says that one claim of one scenario fails in a specific way on a range of one component's versions.
type KnownDeviation struct {
	Scenario   string   `json:"scenario"   yaml:"scenario"`
	Claim      string   `json:"claim"      yaml:"claim"`
	Violations []string `json:"violations" yaml:"violations"`
	// Clients, if any are named, are the only ones that may show it.
	Clients []model.Vantage `json:"clients,omitempty" yaml:"clients"`
	// Lasts is the longest that a client may be wrong: a duration, NextSync or Forever. It is Forever if it is left out.
	Lasts string `json:"lasts,omitempty" yaml:"lasts"`
	Link  string `json:"link"            yaml:"link"`
	// Component has the bug. It is Kubernetes if it is left out.
	Component Component `json:"component,omitempty" yaml:"component"`
	// Since is its first version that has it, and Before the first that does not, or is not known to.
	Since        string `json:"since"        yaml:"since"`
	Before       string `json:"before"       yaml:"before"`
	Intermittent bool   `json:"intermittent" yaml:"intermittent"`
	// Blocks means that it is recognised, but still fails.
	Blocks bool `json:"blocks,omitempty" yaml:"blocks"`
	// ProxyModes, if any are named, are the only ones that have it.
	ProxyModes []string `json:"proxyModes,omitempty" yaml:"proxyModes"`
	// When is for AnyScript, and narrows it to the traffic that has all of some traits.
	When []string `json:"when,omitempty" yaml:"when"`
}

// AnyScript stands for a scenario in a deviation that applies to the steps of every script.
const AnyScript = "script/*"

// The lengths of a deviation that are no fixed duration.
const (
	// Forever is for a bug that does not mend itself while a scenario lasts.
	Forever = "forever"
	// NextSync is for one that the proxy's next sync mends: minSyncPeriod, and a second to write the rules.
	NextSync = "next-sync"
)

// Component is a program that can have a known deviation.
type Component string

// The components.
const (
	KubernetesComponent Component = "kubernetes"
	CiliumComponent     Component = "cilium"
	// KubeProxyComponent is a kube-proxy with a version of its own. No entry names it: it stands in for Kubernetes in
	// the entries that name proxy modes.
	KubeProxyComponent Component = "kube-proxy"
)

// Versions are those of a cluster's components. No deviation of a component applies unless its version is known.
type Versions map[Component]string

// Deviations returns what is known to be wrong with a scenario at some versions.
func (p Profile) Deviations(scenario string, versions Versions) []history.Deviation {
	var found []history.Deviation
	for _, d := range p.Known(scenario, versions) {
		found = append(found, p.Deviation(d))
	}
	return found
}

// Deviation returns an entry as a history has it.
func (p Profile) Deviation(d KnownDeviation) history.Deviation {
	lasts, _ := time.ParseDuration(d.Lasts) // zero for Forever
	if d.Lasts == NextSync {
		lasts = p.Timings.MinSyncPeriod + time.Second
	}
	return history.Deviation{
		Claim: d.Claim, Violations: d.Violations, Clients: d.Clients, Lasts: lasts, Link: d.Link, Intermittent: d.Intermittent, Blocks: d.Blocks,
	}
}

// Known returns the entries that Deviations works from.
func (p Profile) Known(scenario string, versions Versions) []KnownDeviation {
	var found []KnownDeviation
	for _, d := range p.KnownDeviations {
		inMode := len(d.ProxyModes) == 0 || slices.Contains(d.ProxyModes, p.ProxyMode)
		if d.Scenario == scenario && inMode && d.covers(versions) {
			found = append(found, d)
		}
	}
	return found
}

// KnowsDeviationsOf reports whether any entry is for a component.
func (p Profile) KnowsDeviationsOf(component Component) bool {
	return slices.ContainsFunc(p.KnownDeviations, func(d KnownDeviation) bool { return d.component() == component })
}

func (d KnownDeviation) component() Component { return cmp.Or(d.Component, KubernetesComponent) }

func (d KnownDeviation) covers(versions Versions) bool {
	text := versions[d.component()]
	if d.component() == KubernetesComponent && len(d.ProxyModes) > 0 {
		text = cmp.Or(versions[KubeProxyComponent], text)
	}
	running, err := version.ParseGeneric(text)
	reached := func(bound string) bool { return bound != "" && running.AtLeast(version.MustParseGeneric(bound)) }
	return err == nil && reached(d.Since) && !reached(d.Before)
}

func mergeDeviations(inherited, own []KnownDeviation) []KnownDeviation {
	kept := slices.DeleteFunc(slices.Clone(inherited), func(old KnownDeviation) bool {
		return slices.ContainsFunc(own, func(d KnownDeviation) bool {
			return d.Scenario == old.Scenario && d.Claim == old.Claim && slices.Equal(d.When, old.When)
		})
	})
	return append(kept, own...)
}

func (d KnownDeviation) validate(key string, scenarios []string) error {
	if d.Scenario == "" || d.Claim == "" || len(d.Violations) == 0 || d.Link == "" || d.Since == "" {
		return at(key).errorf("a known deviation needs a scenario, a claim, violations, a link and since")
	}
	if !strings.HasPrefix(d.Link, "http") {
		return at(key+".link").errorf("link %q must be a web address that starts with http, as reports link to it", d.Link)
	}
	var known []string
	for _, violation := range check.Violations() {
		known = append(known, string(violation))
	}
	problems := []error{validateVersion(key+".since", d.Since), validateVersion(key+".before", d.Before)}
	for i, violation := range d.Violations {
		problems = append(problems, oneOf(yamlfile.Item(key+".violations", i), violation, known))
	}
	for i, client := range d.Clients {
		vantages := []string{string(model.InPod), string(model.OnNode), string(model.Outside)}
		problems = append(problems, oneOf(yamlfile.Item(key+".clients", i), string(client), vantages))
	}
	problems = append(problems,
		oneOf(key+".component", string(d.component()), []string{string(KubernetesComponent), string(CiliumComponent)}),
		validateLength(key+".lasts", d.Lasts))
	for i, mode := range d.ProxyModes {
		problems = append(problems, oneOf(yamlfile.Item(key+".proxyModes", i), mode, proxyModes()))
	}
	if len(d.When) > 0 && d.Scenario != AnyScript {
		problems = append(problems, at(key+".when").errorf("when is only for the scenario %s", AnyScript))
	}
	if len(scenarios) > 0 && d.Scenario != AnyScript {
		problems = append(problems, oneOf(key+".scenario", d.Scenario, scenarios))
	}
	return cmp.Or(problems...)
}

func validateLength(key, length string) error {
	if length == "" || length == Forever || length == NextSync {
		return nil
	}
	if lasts, err := time.ParseDuration(length); err != nil || lasts <= 0 {
		return at(key).errorf("lasts must be %s, %s, or a duration with its unit, such as 2s; not %q", Forever, NextSync, length)
	}
	return nil
}
