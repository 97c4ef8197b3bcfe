package script

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"go.yaml.in/yaml/v3"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/base/yamlfile"
)

// tree is an object as JSON has it.
type tree = map[string]any

// Marshal returns the script as a file, below a comment. Each of its groups must have just one backend, and it no workload.
func (s Script) Marshal(p profile.Profile, comment string) ([]byte, error) {
	world := NewWorld(p)
	var steps []tree
	for _, step := range s.Steps {
		burst := make([]tree, len(step.Actions))
		for i, action := range step.Actions {
			written, err := write(action, world)
			if err == nil {
				err = world.Do(action)
			}
			if err != nil {
				return nil, fmt.Errorf("%s: %w", action, err)
			}
			burst[i] = written
		}
		if len(burst) > 1 {
			burst = []tree{{"together": burst}}
		}
		steps = append(steps, burst...)
	}
	var file bytes.Buffer
	for line := range strings.Lines(comment) {
		fmt.Fprintf(&file, "# %s\n", strings.Join(strings.Fields(line), " "))
	}
	whole := tree{"version": Version, "steps": steps}
	if s.AllowNoAnswers {
		whole["allowNoAnswers"] = true
	}
	asJSON, err := json.Marshal(whole)
	var document yaml.Node
	if err == nil {
		err = yaml.Unmarshal(asJSON, &document)
	}
	if err != nil {
		return nil, err
	}
	layOut(document.Content[0])
	encoder := yaml.NewEncoder(&file)
	encoder.SetIndent(2)
	err = encoder.Encode(&document)
	return file.Bytes(), err
}

func write(action Action, before *World) (tree, error) {
	switch a := action.(type) {
	case Start:
		return tree{"start": a.Backend.group()}, nil
	case SetReady:
		if a.Ready {
			return tree{"ready": a.Backend.String()}, nil
		}
		return tree{"unready": a.Backend.String()}, nil
	case Terminate:
		return tree{"terminate": a.Backend.String()}, nil
	case Remove:
		return tree{"remove": a.Backend.String()}, nil
	case Fail:
		return tree{"fail": a.Backend.String()}, nil
	case LabelBackend:
		return tree{"label": labelling{Backend: a.Backend.String(), Labels: a.Labels}}, nil
	case ApplyEndpoints:
		return applied(endpointsKind, a.Endpoints, nil)
	case DeleteEndpoints:
		return tree{"delete": identify(tree{}, endpointsKind, a.Endpoints)}, nil
	case ApplyService:
		return applied(serviceKind, a.Service, before.Services)
	case ApplySlice:
		return applied(sliceKind, a.Slice, before.Slices)
	case ApplyNamespace:
		return tree{"apply": tree{"apiVersion": versions[namespaceKind], "kind": namespaceKind, "metadata": tree{"name": a.Name}}}, nil
	case DeleteService:
		return tree{"delete": identify(tree{}, serviceKind, a.Service)}, nil
	case DeleteSlice:
		return tree{"delete": identify(tree{}, sliceKind, a.Slice)}, nil
	case DeleteNamespace:
		return tree{"delete": identify(tree{}, namespaceKind, Ref{Name: a.Name})}, nil
	case Inject:
		return tree{"inject": a.Fault}, nil
	case Heal:
		return tree{"heal": a.Fault}, nil
	default:
		return nil, fmt.Errorf("a %T cannot be written", action)
	}
}

func (b Backend) group() group {
	g := group{Name: b.Group.Name, Namespace: b.Group.Namespace, Nodes: []string{b.Node}, ServiceName: b.Subdomain}
	if !maps.Equal(b.Labels, defaultLabels(g.Name)) {
		g.Labels = b.Labels
	}
	if !slices.Equal(b.Ports, DefaultPorts()) {
		g.Ports = b.Ports
	}
	if !b.Ready {
		g.Ready = new(false)
	}
	return g
}

var emptyStatus = tree{"loadBalancer": tree{}}

// applied writes a new object whole, and one that was there as the patch that shows what changes.
func applied[Object metav1.Object](kind string, object Object, before map[Ref]Object) (tree, error) {
	old, existed := before[RefTo(object)]
	text, err := json.Marshal(object)
	if err != nil {
		return nil, err
	}
	if existed {
		oldText, err := json.Marshal(old)
		if err != nil {
			return nil, err
		}
		text, err = jsonpatch.CreateMergePatch(oldText, text)
		if err != nil {
			return nil, err
		}
	}
	var written tree
	if err := json.Unmarshal(text, &written); err != nil {
		return nil, err
	}
	identify(written, kind, RefTo(object))
	if existed {
		return tree{"patch": written}, nil
	}
	maps.DeleteFunc(written, func(_ string, value any) bool { return value == nil || reflect.DeepEqual(value, emptyStatus) })
	written["apiVersion"] = versions[kind]
	return tree{"apply": written}, nil
}

func identify(object tree, kind string, name Ref) tree {
	metadata, _ := object["metadata"].(tree)
	if metadata == nil {
		metadata = tree{}
	}
	metadata["name"] = name.Name
	if name.Namespace != "" {
		metadata["namespace"] = name.Namespace
	}
	object["kind"] = kind
	object["metadata"] = metadata
	return object
}

// leading are the keys that come first, as people write them.
var leading = []string{"version", "apiVersion", "kind", "metadata", "fault", "name", "namespace", "type", "addressType", "selector", "port"}

// layOut makes JSON read as hand-written YAML: what holds only plain values goes on one line.
func layOut(node *yaml.Node) {
	node.Style = 0
	if node.Kind == yaml.ScalarNode {
		var asKubernetesReads any
		if node.Tag == "!!str" && (yamlfile.Unmarshal(node, &asKubernetesReads) != nil || !reflect.DeepEqual(asKubernetesReads, node.Value)) {
			node.Style = yaml.DoubleQuotedStyle
		}
		return
	}
	if node.Kind == yaml.MappingNode {
		rank := func(entry []*yaml.Node) uint { return uint(slices.Index(leading, entry[0].Value)) } // as a uint, the -1 of a key that is not leading sorts last
		entries := slices.Collect(slices.Chunk(node.Content, 2))
		slices.SortStableFunc(entries, func(a, b []*yaml.Node) int { return cmp.Compare(rank(a), rank(b)) })
		node.Content = slices.Concat(entries...)
	}
	nested := false
	for _, child := range node.Content {
		layOut(child)
		nested = nested || child.Kind == yaml.MappingNode || child.Kind == yaml.SequenceNode && child.Style != yaml.FlowStyle
	}
	isStep := node.Kind == yaml.MappingNode && len(node.Content) == 2 && slices.Contains(verbs, node.Content[0].Value) && node.Content[1].Tag == "!!str"
	if !nested && !isStep {
		node.Style = yaml.FlowStyle
	}
}
