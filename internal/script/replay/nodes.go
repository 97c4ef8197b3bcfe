package replay

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/internal/base/command"
	"github.com/netdrill/netdrill/internal/script"
)

// labelNode changes a node's labels, and has them put back when the script ends.
func (p *play) labelNode(ctx context.Context, a script.LabelNode) error {
	nodes := p.api.CoreV1().Nodes()
	before, err := nodes.Get(ctx, a.Node, metav1.GetOptions{})
	if err != nil {
		return err
	}
	patch := func(ctx context.Context, change script.LabelChange) error {
		_, err := nodes.Patch(ctx, a.Node, types.MergePatchType, labelsPatch(change), metav1.PatchOptions{})
		return err
	}
	changed := a.Labels.Of(before.Labels)
	p.drill.OnCleanUp(func(ctx context.Context) error { return patch(ctx, script.ChangeTo(changed, before.Labels)) })
	if changed[corev1.LabelTopologyZone] != before.Labels[corev1.LabelTopologyZone] {
		pods := p.state().Pods
		for name := range p.services {
			p.rezoned[name] = p.rezoned[name] || len(pods.On(a.Node).Where(p.modelService(name, pods).Selects)) > 0
		}
	}
	return patch(ctx, a.Labels)
}

// run runs a script's own command, and keeps what it printed for the report.
func (p *play) run(ctx context.Context, a script.Run) error {
	node, err := p.cluster.Node(a.Node)
	if err != nil {
		return err
	}
	shell := func(ctx context.Context, text string) (string, error) {
		ctx, cancel := cluster.WithTimeout(ctx, cluster.SetupTimeout)
		defer cancel()
		return node.Shell(ctx, text)
	}
	if a.Undo != "" {
		p.drill.OnCleanUp(func(ctx context.Context) error {
			_, err := shell(ctx, a.Undo)
			return err
		})
	}
	output, err := shell(ctx, a.Command)
	if err == nil {
		row := fmt.Sprintf("step %d, on %s: %s", p.number, a.Node, a.Command)
		p.drill.Recorder.AddObservation(history.Observation{Table: "Commands of " + p.drill.ID, Row: row, Column: "Printed", Text: command.Tail(output)})
	}
	return err
}
