package runner

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/netdrill/netdrill/internal/command"
)

// again returns the command that runs one scenario again as this run did.
func (p plan) again(scenario Scenario) string {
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
	switch program := scenario.Program; {
	case program == nil:
		settings = append(settings, [2]string{"focus", "^" + scenario.ID + "$"})
	case program.Script == "":
		return ""
	case p.Make:
		settings = append(settings, [2]string{"script", program.Script})
	default:
		words = []string{words[0], "replay", command.Quote(program.Script)}
	}
	for _, setting := range settings {
		if flag, value := setting[0], setting[1]; value != "" {
			words = append(words, form(flag, command.Quote(value)))
		}
	}
	return strings.Join(words, " ")
}
