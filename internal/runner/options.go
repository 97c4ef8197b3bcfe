package runner

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/cni"
	"github.com/netdrill/netdrill/internal/command"
	"github.com/netdrill/netdrill/internal/existing"
	"github.com/netdrill/netdrill/internal/image"
	"github.com/netdrill/netdrill/internal/provision"
	"github.com/netdrill/netdrill/internal/report"
)

// Options are a run's settings, as the user gave them.
type Options struct {
	Profile    string
	Kubernetes string // empty for the profile's
	Focus      string
	Headline   bool
	Artifacts  string
	Images     string
	Keep       bool
	Seed       int64 // zero for a random one
	Parallel   int
	Repeat     int
	// Existing names a cluster to use, in place of booting one. Profile may then be empty.
	Existing existing.Target
	// Make says that the user typed `make e2e`, so that commands to paste are in that form.
	Make bool
}

// Scenario is an entry of the catalogue.
type Scenario struct {
	ID       string `json:"id"`
	Summary  string `json:"summary"`
	Headline bool   `json:"headline"`
	// Disruptive scenarios break the cluster, so they run alone.
	Disruptive bool                 `json:"disruptive"`
	Needs      []profile.Capability `json:"needs,omitempty"`
}

// IDs returns the ids of scenarios.
func IDs(scenarios []Scenario) []string {
	ids := make([]string, len(scenarios))
	for i, scenario := range scenarios {
		ids[i] = scenario.ID
	}
	return ids
}

// Select returns the scenarios whose ids match a regular expression, or only the headline ones among those.
// Matching none is an error.
func Select(catalogue []Scenario, focus string, headline bool) ([]Scenario, error) {
	pattern, err := regexp.Compile(focus)
	if err != nil {
		return nil, fmt.Errorf("the focus is not a regular expression: %w", err)
	}
	selected := slices.DeleteFunc(slices.Clone(catalogue), func(s Scenario) bool { return !pattern.MatchString(s.ID) })
	if len(selected) == 0 {
		return nil, fmt.Errorf("the focus %q matches no scenario id; `netdrill list` shows them", focus)
	}
	if selected = slices.DeleteFunc(selected, func(s Scenario) bool { return headline && !s.Headline }); len(selected) == 0 {
		return nil, fmt.Errorf("the focus %q matches no headline scenario", focus)
	}
	return selected, nil
}

// plan is a run's settings once they are known to be good.
type plan struct {
	Options

	profile   profile.Profile
	images    image.Choice
	scenarios []Scenario
	// server is the address of an existing cluster.
	server string
}

// mostRepeats keeps a slip of the finger from filling the disk with reports.
const mostRepeats = 1000

func (o Options) onExisting() bool { return o.Existing.Kubeconfig != "" }

// source says where the cluster's images come from.
func (p plan) source() string {
	if p.onExisting() {
		return report.ExistingCluster
	}
	return string(p.images.Source)
}

// ErrNothingToPlay means that a run would judge nothing.
var ErrNothingToPlay = errors.New("no scenario would be played")

// check finds every mistake that can be found without an engine.
func (o Options) check(catalogue []Scenario) (plan, error) {
	p, err := o.plan(catalogue)
	if err != nil {
		return p, err
	}
	if o.Parallel < 1 {
		return p, fmt.Errorf("--parallel must be at least 1, not %d", o.Parallel)
	}
	if o.Repeat < 1 || o.Repeat > mostRepeats {
		return p, fmt.Errorf("--repeat must be from 1 to %d, not %d", mostRepeats, o.Repeat)
	}
	return p, Writable(o.Artifacts)
}

// CheckSelection finds the mistakes in the choice of profile, version, images and scenarios.
func (o Options) CheckSelection(catalogue []Scenario) error {
	_, err := o.plan(catalogue)
	return err
}

func (o Options) plan(catalogue []Scenario) (p plan, err error) {
	p.Options = o
	if o.onExisting() && o.Profile == "" {
		p.profile, err = existing.DefaultProfile()
	} else {
		p.profile, err = profile.Load(o.Profile, IDs(catalogue)...)
	}
	if err != nil {
		return p, err
	}
	if o.onExisting() {
		p.Existing, p.server, err = o.Existing.Resolve()
	} else {
		err = p.chooseImages()
	}
	if err != nil {
		return p, err
	}
	if p.scenarios, err = Select(catalogue, o.Focus, o.Headline); err != nil {
		return p, err
	}
	if len(p.playable()) == 0 {
		return p, fmt.Errorf("%w: %s %s", ErrNothingToPlay, p.scenarios[0].ID, p.lacks(p.scenarios[0]))
	}
	return p, nil
}

func (p *plan) chooseImages() (err error) {
	if p.images, err = image.Choose(p.profile, p.Kubernetes, p.Images); err != nil {
		return err
	}
	p.profile.Kubernetes = p.images.Version()
	if network := p.profile.CNI; network.OwnObjects() { // now, and not after its images have been built
		var builtIn cni.BuiltIn
		if network.BuiltIn() {
			builtIn.Image, builtIn.OperatorImage = network.Name, network.Name
		}
		_, err = provision.RehearseCNI(p.profile, builtIn)
	}
	return err
}

// lacks says why a scenario must be skipped on the plan's cluster, or returns "" if it need not be.
func (p plan) lacks(scenario Scenario) string {
	switch {
	case p.onExisting() && scenario.Disruptive:
		return "disturbs the cluster, so it never runs on an existing one"
	case p.onExisting() && len(scenario.Needs) > 0:
		return fmt.Sprintf("needs %s: only a cluster that netdrill boots offers that", scenario.Needs[0])
	}
	for _, capability := range scenario.Needs {
		if reason := p.profile.Lacks(capability); reason != "" {
			return reason
		}
	}
	return ""
}

// playable returns the scenarios that are not skipped.
func (p plan) playable() []Scenario {
	return slices.DeleteFunc(slices.Clone(p.scenarios), func(s Scenario) bool { return p.lacks(s) != "" })
}

func (p plan) needs(capability profile.Capability) bool {
	return slices.ContainsFunc(p.playable(), func(s Scenario) bool { return slices.Contains(s.Needs, capability) })
}

// again returns the command that runs one scenario again as this run did.
func (p plan) again(id string) string {
	words, form := []string{filepath.Base(os.Args[0]), "run"}, func(flag, value string) string { return "--" + flag + " " + value }
	if p.Make {
		words, form = []string{"make", "e2e"}, func(flag, value string) string { return strings.ToUpper(flag) + "=" + value }
	}
	settings := [][2]string{{"profile", p.Profile}, {"k8s", p.profile.Kubernetes}}
	if t := p.Existing; p.onExisting() {
		settings = [][2]string{
			{"kubeconfig", t.Kubeconfig}, {"context", t.Context}, {"agent-image", t.AgentImage}, {"nodes", strings.Join(t.Nodes, ",")}, {"profile", p.Profile},
		}
	}
	for _, setting := range append(settings, [2]string{"focus", "^" + id + "$"}) {
		if flag, value := setting[0], setting[1]; value != "" {
			words = append(words, form(flag, command.Quote(value)))
		}
	}
	return strings.Join(words, " ")
}
