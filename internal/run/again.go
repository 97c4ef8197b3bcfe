package run

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/netdrill/netdrill/internal/provider"
)

// againArtifacts holds the runs that repeat a scenario. It is apart from the artifacts folder, whose evidence they would
// replace, and where a gate would take them for runs that lack scenarios.
const againArtifacts = "_again"

// again returns the command that runs one scenario again as a round did.
func (p plan) again(scenario Scenario, in *round) string {
	words := []string{filepath.Base(os.Args[0]), "run"}
	if scenario.Program != nil && len(scenario.Program.Arguments) > 0 {
		p.Make = false // which takes only one file
	}
	if p.Make {
		words = []string{"make", "e2e"}
	}
	settings := slices.Clone(p.cluster.Flags)
	if p.BackgroundServices != nil {
		settings = append(settings, provider.Flag{Name: "background-services", Value: fmt.Sprint(*p.BackgroundServices)})
	}
	switch program := scenario.Program; {
	case program == nil:
		settings = append(settings, provider.Flag{Name: "focus", Value: "^" + scenario.ID + "$"})
	case len(program.Arguments) > 0:
		words = []string{words[0], "replay", shellescape.QuoteCommand(program.Arguments)}
	case program.Script == "":
		return ""
	case p.Make:
		settings = append(settings, provider.Flag{Name: "script", Value: program.Script})
	default:
		words = []string{words[0], "replay", shellescape.Quote(program.Script)}
	}
	folder := fmt.Sprintf("%s-%d-%s", in.Began.UTC().Format("20060102-150405"), in.Seed, strings.ReplaceAll(scenario.ID, "/", "-"))
	settings = append(settings, provider.Flag{Name: "seed", Value: fmt.Sprint(in.Seed)}, provider.Flag{Name: "artifacts", Value: filepath.Join(againArtifacts, folder)})

	for _, setting := range settings {
		switch {
		case setting.On:
			words = append(words, "--"+setting.Name)
		case setting.Value == "":
		case p.Make:
			words = append(words, strings.ToUpper(strings.ReplaceAll(setting.Name, "-", "_"))+"="+shellescape.Quote(setting.Value))
		default:
			words = append(words, "--"+setting.Name, shellescape.Quote(setting.Value))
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
