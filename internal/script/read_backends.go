package script

import (
	"cmp"
	"maps"
	"slices"

	"go.yaml.in/yaml/v3"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/netdrill/netdrill/fixtures"
)

// DefaultPorts are where backends listen unless they are told otherwise.
func DefaultPorts() []Port {
	return []Port{
		{"http", fixtures.HTTPPort, corev1.ProtocolTCP},
		{"tcp", fixtures.TCPPort, corev1.ProtocolTCP},
		{"udp", fixtures.UDPPort, corev1.ProtocolUDP},
		{"other-udp", fixtures.OtherUDPPort, corev1.ProtocolUDP},
	}
}

// group is some like backends, as a start step describes them.
type group struct {
	Name      string            `json:"name"`
	Namespace string            `json:"namespace,omitempty"`
	Replicas  *int              `json:"replicas,omitempty"`
	Nodes     []string          `json:"nodes,omitempty"`
	Labels    map[string]string `json:"labels,omitempty"`
	Ports     []Port            `json:"ports,omitempty"`
	Ready     *bool             `json:"ready,omitempty"`
	// ServiceName makes them a StatefulSet's pods, which that headless Service names.
	ServiceName string `json:"serviceName,omitempty"`
}

func (g group) ref() Ref { return newRef(g.Namespace, g.Name) }

func defaultLabels(name string) map[string]string { return map[string]string{"app": name} }

// backend returns one of the group. They take turns over its nodes.
func (g group) backend(index int, workers []string) Backend {
	b := Backend{Group: g.ref(), Index: index, Labels: g.Labels, Ports: g.Ports, Subdomain: g.ServiceName, Ready: ptr.Deref(g.Ready, true)}
	if len(g.Nodes) == 0 {
		g.Nodes = workers
	}
	b.Node = g.Nodes[index%len(g.Nodes)]
	if b.Labels == nil {
		b.Labels = defaultLabels(g.Name)
	}
	if b.Ports == nil {
		b.Ports = DefaultPorts()
	}
	if g.ServiceName != "" {
		b.Labels = maps.Clone(b.Labels)
		b.Labels[appsv1.StatefulSetPodNameLabel] = b.Ref().Name
	}
	return b
}

func (r *reader) start(node *yaml.Node) error {
	var g group
	if err := r.decode(node, "start", &g); err != nil {
		return err
	}
	return r.startGroup(node, g)
}

func (r *reader) startGroup(node *yaml.Node, g group) error {
	switch {
	case g.Name == "":
		return r.errorf(node, "backends need a name")
	case len(r.world.Members(g.ref())) > 0 || r.world.Workloads[g.ref()].Kind != "":
		return r.errorf(node, "%s is already started; scale it, or remove it first", g.ref())
	case g.Replicas == nil:
		g.Replicas = new(max(len(g.Nodes), 1))
	}
	return r.resize(node, g)
}

func (r *reader) scale(node *yaml.Node) error {
	var wanted struct {
		Name      string `json:"name"`
		Namespace string `json:"namespace"`
		Replicas  *int   `json:"replicas"`
	}
	if err := r.decode(node, "scale", &wanted); err != nil {
		return err
	}
	if wanted.Replicas == nil {
		return r.errorf(node, "scale needs replicas")
	}
	name := newRef(wanted.Namespace, wanted.Name)
	if w, isWorkload := r.world.Workloads[name]; isWorkload {
		if w.Kind == Pod || w.Kind == DaemonSet {
			return r.errorf(node, "%s is a %s, which has no replicas", name, w.Kind)
		}
		w.Replicas = *wanted.Replicas
		return r.do(node, ApplyWorkload{w})
	}
	g, err := lookUp("group of backends", r.groups, name)
	if err != nil {
		return r.errorf(node, "%w", err)
	}
	g.Replicas = wanted.Replicas
	return r.resize(node, g)
}

// resize leaves a group with just the backends whose numbers are below its replicas.
func (r *reader) resize(node *yaml.Node, g group) (err error) {
	if *g.Replicas < 0 {
		return r.errorf(node, "replicas cannot be negative")
	}
	r.groups[g.ref()] = g
	for _, name := range r.world.Members(g.ref()) {
		if r.world.Backends[name].Index >= *g.Replicas {
			err = cmp.Or(err, r.do(node, Remove{name}))
		}
	}
	for i := 0; i < *g.Replicas && err == nil; i++ {
		backend := g.backend(i, r.world.profile.Nodes.WorkerNames())
		if !slices.Contains(r.world.Members(g.ref()), backend.Ref()) {
			err = r.do(node, Start{backend})
		}
	}
	return err
}

// eachBackend acts on the backend that a node names, or on all of a group.
func (r *reader) eachBackend(node *yaml.Node, action func(Ref) Action) error {
	if node.Kind != yaml.ScalarNode || node.Tag == "!!null" {
		return r.errorf(node, "this step takes the name of a backend, such as web-0, or of a group, such as web")
	}
	names := r.world.Members(parseRef(node.Value))
	if len(names) == 0 {
		names = []Ref{parseRef(node.Value)}
	}
	for _, name := range names {
		if err := r.do(node, action(name)); err != nil {
			return err
		}
	}
	return nil
}
