package script

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"time"

	"go.yaml.in/yaml/v3"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/base/spelling"
	"github.com/netdrill/netdrill/internal/base/yamlfile"
)

// Load reads a script or a plain manifest, and checks it against a profile. Its errors have the file and the line.
func Load(file string, p profile.Profile) (Script, error) {
	documents, err := NewYAMLReader().ReadFile(file)
	if err != nil {
		return Script{}, err
	}
	return fromDocuments(file, documents, p)
}

// Parse is Load for a file that has been read.
func Parse(origin string, text []byte, p profile.Profile) (Script, error) {
	documents, err := NewYAMLReader().Read(origin, bytes.NewReader(text))
	if err != nil {
		return Script{}, err
	}
	return fromDocuments(origin, documents, p)
}

// NewYAMLReader returns one with a script's limits, which are several times the size of the largest projects' manifests.
func NewYAMLReader() *yamlfile.Reader { return &yamlfile.Reader{What: "a script", MaxMiB: 16} }

func fromDocuments(origin string, roots []*yaml.Node, p profile.Profile) (Script, error) {
	r := newReader(origin, p)
	switch {
	case len(roots) == 0 || yamlfile.Field(roots[0], "kind") != nil || yamlfile.Field(roots[0], "apiVersion") != nil:
		return r.finish(r.manifest(documentsOf(origin, roots...)))
	case len(roots) > 1:
		return Script{}, r.errorf(roots[1], "a script is one YAML document; objects go in its steps, under apply")
	default:
		if err := r.refuseRepeated(roots[0]); err != nil {
			return Script{}, err
		}
		return r.finish(r.steps(roots[0]))
	}
}

// reader turns a file into actions, and tries each on a world as it goes.
type reader struct {
	script Script
	world  *World
	groups map[Ref]group
	// names are what the backends of workloads, and those that stand in for addresses, are named after.
	names map[identity]Ref
	// standInNodes are the workers that stand for another cluster's nodes.
	standInNodes map[string]string
	// burst is the step being read, and origin the file.
	burst  []Action
	origin string
	// foreign means that it is reading a manifest, which was written for another cluster.
	foreign bool
}

func newReader(origin string, p profile.Profile) *reader {
	return &reader{
		script: Script{Origin: origin}, origin: origin, world: NewWorld(p),
		groups: map[Ref]group{}, names: map[identity]Ref{}, standInNodes: map[string]string{},
	}
}

func (r *reader) finish(err error) (Script, error) {
	if err == nil && !r.script.HasService() {
		err = fmt.Errorf("%s: it has no Service, so there would be nothing to check", r.script.Origin)
	}
	return r.script, err
}

func (r *reader) refuseRepeated(node *yaml.Node) error {
	if key := yamlfile.Repeated(node); key != nil {
		return r.errorf(key, "the key %q is given twice", key.Value)
	}
	return nil
}

func (r *reader) steps(root *yaml.Node) error {
	var file struct {
		Version        *int             `json:"version"`
		AllowNoAnswers bool             `json:"allowNoAnswers"`
		Steps          []map[string]any `json:"steps"`
	}
	if version := yamlfile.Field(root, "version"); version != nil && version.Value != fmt.Sprint(Version) {
		return r.errorf(version, "its format is version %s, and this netdrill reads version %d", version.Value, Version)
	}
	if err := r.shape("a script").Conform(root, reflect.TypeOf(file)); err != nil {
		return err
	}
	if allow := yamlfile.Field(root, "allowNoAnswers"); allow != nil {
		if err := allow.Decode(&r.script.AllowNoAnswers); err != nil {
			return err
		}
	}
	steps := yamlfile.Field(root, "steps")
	if steps == nil || len(steps.Content) == 0 {
		return r.errorf(root, "a script needs steps")
	}
	for _, node := range steps.Content {
		if err := r.step(node, r.verb); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) step(node *yaml.Node, read func(*yaml.Node) error) error {
	r.burst = nil
	err := read(node)
	if len(r.burst) > 0 {
		r.script.Steps = append(r.script.Steps, Step{node.Line, r.burst})
	}
	return err
}

var verbs = []string{
	"start", "scale", "ready", "unready", "terminate", "remove", "fail", "label", "apply", "patch", "delete", "inject", "heal", "run", "wait", "together",
}

func (r *reader) verb(step *yaml.Node) error {
	if step.Kind != yaml.MappingNode || len(step.Content) != 2 {
		return r.errorf(step, "a step has one key, such as start or apply; for several at once, list them under together")
	}
	switch verb, node := step.Content[0].Value, step.Content[1]; verb {
	case "start":
		return r.start(node)
	case "scale":
		return r.scale(node)
	case "ready", "unready":
		return r.eachBackend(node, func(name Ref) Action { return SetReady{name, verb == "ready"} })
	case "terminate":
		return r.eachBackend(node, func(name Ref) Action { return Terminate{name} })
	case "remove":
		return r.eachBackend(node, func(name Ref) Action { return Remove{name} })
	case "fail":
		return r.eachBackend(node, func(name Ref) Action { return Fail{name} })
	case "label":
		return r.label(node)
	case "run":
		return r.run(node)
	case "wait":
		return r.wait(node)
	case "apply":
		return r.applyAll(documentsOf(r.origin, node))
	case "patch":
		return r.patch(node)
	case "delete":
		return r.delete(node)
	case "inject":
		return r.fault(node, func(f Fault) Action { return Inject{f} })
	case "heal":
		return r.fault(node, func(f Fault) Action { return Heal{f} })
	case "together":
		return r.together(node)
	default:
		return r.errorf(step, "unknown step %q; %s", verb, spelling.Hint(verb, verbs))
	}
}

func (r *reader) together(list *yaml.Node) error {
	if list.Kind != yaml.SequenceNode || len(list.Content) == 0 {
		return r.errorf(list, "together must be a list of steps")
	}
	for _, node := range list.Content {
		if err := r.verb(node); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) fault(node *yaml.Node, action func(Fault) Action) error {
	var f Fault
	if err := r.decode(node, "a fault", &f); err != nil {
		return err
	}
	return r.do(node, action(f))
}

func (r *reader) run(node *yaml.Node) error {
	var run Run
	if err := r.decode(node, "run", &run); err != nil {
		return err
	}
	return r.do(node, run)
}

func (r *reader) wait(node *yaml.Node) error {
	length, err := time.ParseDuration(node.Value)
	if err != nil {
		return r.errorf(node, "wait takes a time with its unit, such as 30s or 2m")
	}
	return r.do(node, Wait{length})
}

// labelling is a label step. A label that is null is taken away.
type labelling struct {
	Node    string      `json:"node,omitempty"`
	Backend string      `json:"backend,omitempty"`
	Labels  LabelChange `json:"labels"`
}

func (r *reader) label(node *yaml.Node) error {
	var l labelling
	if err := r.decode(node, "label", &l); err != nil {
		return err
	}
	switch {
	case len(l.Labels) == 0 || (l.Node == "") == (l.Backend == ""):
		return r.errorf(node, "label takes labels, and either a node or a backend")
	case l.Node != "":
		return r.do(node, LabelNode{l.Node, l.Labels})
	default:
		return r.eachBackend(yamlfile.Field(node, "backend"), func(name Ref) Action { return LabelBackend{name, l.Labels} })
	}
}

// do adds an action to the step, or says where in its node the trouble is.
func (r *reader) do(node *yaml.Node, action Action) error {
	if err := r.world.Do(action); err != nil {
		return r.placed(node, err)
	}
	r.burst = append(r.burst, action)
	return nil
}

func (r *reader) placed(node *yaml.Node, err error) error {
	if mistake, hasField := errors.AsType[*field.Error](err); hasField {
		return fmt.Errorf("%s:%d: %w", r.origin, yamlfile.Line(node, mistake.Field), err)
	}
	return r.errorf(node, "%w", err)
}

func (r *reader) shape(subject string) yamlfile.Shape {
	return yamlfile.Shape{Origin: r.origin, Subject: subject, Tag: "json"}
}

func (r *reader) decode(node *yaml.Node, subject string, into any) error {
	if _, isService := into.(*corev1.Service); isService {
		if nested := find(node, "spec", "selector", "matchLabels"); nested != nil && nested.Kind == yaml.MappingNode {
			return r.errorf(nested, "a Service's spec.selector has the labels themselves, and no matchLabels as a Deployment's has")
		}
	}
	if err := r.shape(subject).Conform(node, reflect.TypeOf(into)); err != nil {
		return err
	}
	if err := yamlfile.Unmarshal(node, into); err != nil {
		return r.errorf(node, "%w", err)
	}
	return nil
}

func (r *reader) note(weight Weight, what, why string) { r.script.Omissions.Add(weight, what, why) }

func (r *reader) errorf(node *yaml.Node, format string, args ...any) error {
	return fmt.Errorf("%s:%d: %w", r.origin, node.Line, fmt.Errorf(format, args...))
}
