package run

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"al.essio.dev/pkg/shellescape"
)

// againArtifacts holds the runs that repeat a scenario. It is apart from the artifacts folder, whose evidence they would
// replace, and where a gate would take them for runs that lack scenarios.
const againArtifacts = "_again"

// flagValue is a flag to give, unless its value is empty.
type flagValue struct{ flag, value string }

// again returns the command that runs one scenario again as a round did.
func (p plan) again(scenario Scenario, in *round) string {
	words := []string{filepath.Base(os.Args[0]), "run"}
	if p.Make {
		words = []string{"make", "e2e"}
	}
	settings := p.clusterFlags()
	switch program := scenario.Program; {
	case program == nil:
		settings = append(settings, flagValue{"focus", "^" + scenario.ID + "$"})
	case program.Script == "":
		return ""
	case p.Make:
		settings = append(settings, flagValue{"script", program.Script})
	default:
		words = []string{words[0], "replay", shellescape.Quote(program.Script)}
	}
	folder := fmt.Sprintf("%s-%d-%s", in.Began.UTC().Format("20060102-150405"), in.Seed, strings.ReplaceAll(scenario.ID, "/", "-"))
	settings = append(settings, flagValue{"seed", fmt.Sprint(in.Seed)}, flagValue{"artifacts", filepath.Join(againArtifacts, folder)})

	for _, setting := range settings {
		switch {
		case setting.value == "":
		case p.Make:
			words = append(words, strings.ToUpper(setting.flag)+"="+shellescape.Quote(setting.value))
		default:
			words = append(words, "--"+setting.flag, shellescape.Quote(setting.value))
		}
	}
	switch {
	case p.Keep && p.Make:
		words = append(words, "KEEP=1")
	case p.Keep:
		words = append(words, "--keep")
	}
	return strings.Join(words, " ")
}

// clusterFlags choose the plan's cluster.
func (p plan) clusterFlags() []flagValue {
	if !p.onExisting() {
		return []flagValue{{"profile", p.Profile}, {"k8s", p.profile.Kubernetes}, {"images", p.source()}}
	}
	target := p.Existing
	return []flagValue{
		{"kubeconfig", target.Kubeconfig},
		{"context", target.Context},
		{"agent-image", target.AgentImage},
		{"nodes", strings.Join(target.Nodes, ",")},
		{"profile", p.Profile},
	}
}
