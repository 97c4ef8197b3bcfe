package cli

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/base/yamlfile"
	"github.com/netdrill/netdrill/internal/provider/image"
	"github.com/netdrill/netdrill/internal/provider/kind"
	"github.com/netdrill/netdrill/internal/report"
	"github.com/netdrill/netdrill/internal/run"
	"github.com/netdrill/netdrill/internal/script"
	"github.com/netdrill/netdrill/internal/script/replay"
)

func validateCommand(catalogue Catalogue) *cobra.Command {
	var v validator
	var together []string
	command := &cobra.Command{
		Use:   "validate FILE...",
		Short: "Check profiles and scripts without an engine, and say what a kind config cannot have",
		Example: "  netdrill validate my-stack.yaml\n" +
			"  netdrill validate incidents/*.yaml --profile my-stack.yaml",
		Args: func(cmd *cobra.Command, files []string) error {
			return paths(1, math.MaxInt)(cmd, slices.Concat(files, together))
		},
		RunE: func(cmd *cobra.Command, files []string) error {
			scenarios, err := catalogue()
			if err != nil {
				return err
			}
			v.scenarios = run.IDs(scenarios)
			var outcome error
			v.stdin = cmd.InOrStdin()
			for _, source := range (replay.Sources{Each: files, Together: together}).All() {
				summary, notes, err := v.check(source)
				if err != nil {
					cmd.PrintErrln("netdrill:", err)
					outcome = exitStatus(report.ExitCouldNotRun)
					continue
				}
				cmd.Printf("%s: %s\n", strings.Join(source, ", "), summary)
				for _, note := range notes {
					cmd.Printf("  %s\n", note)
				}
			}
			return outcome
		},
	}
	command.Flags().StringArrayVarP(&together, "filename", "f", nil, manifestFlagUsage)
	command.Flags().StringVar(&v.profile, "profile", profile.Default, "the profile, built in or a file, on which the scripts are to be played")
	command.Flags().StringVar(&v.kubernetes, "k8s", "", "the Kubernetes version (default: each profile's)")
	return command
}

// validator makes the checks that a run makes before it needs an engine.
type validator struct {
	// profile is the one that scripts are checked against.
	profile    string
	kubernetes string
	scenarios  []string
	stdin      io.Reader
}

// check says what a valid file is, and what a run would do otherwise than the file says.
func (v validator) check(source []string) (summary string, notes []string, err error) {
	file := source[0]
	if slices.Contains(profile.BuiltIn(), file) {
		return v.checkProfile(file)
	}
	if !replay.IsOneFile(source) {
		return v.checkScript(source)
	}
	reader := script.NewYAMLReader()
	reader.What = "a profile or a script"
	documents, err := reader.ReadFile(file)
	if err != nil {
		return "", nil, err
	}
	has := func(key string) bool { return len(documents) > 0 && yamlfile.Field(documents[0], key) != nil }
	switch {
	case len(documents) > 0 && profile.IsKindConfig(documents[0]):
		return "", nil, fmt.Errorf("%s is a kind config: name it with kindConfig in a profile, and validate that", file)
	case slices.ContainsFunc([]string{"steps", "version", "allowNoAnswers", "kind", "apiVersion"}, has) && !has("extends"):
		return v.checkScript(source)
	default:
		return v.checkProfile(file)
	}
}

func (v validator) checkProfile(reference string) (summary string, notes []string, err error) {
	p, err := v.load(reference)
	if err != nil {
		return "", nil, err
	}
	summary = fmt.Sprintf("a valid profile: Kubernetes %s, %d nodes, CNI %s, proxy mode %s, %s",
		p.Kubernetes, len(p.Nodes.Names()), p.CNI.Name, p.ProxyMode, p.IPFamily)
	return summary, p.Overrides(), nil
}

func (v validator) checkScript(source []string) (summary string, notes []string, err error) {
	p, err := v.load(v.profile)
	if err != nil {
		return "", nil, fmt.Errorf("%s cannot be checked without its profile: %w", source[0], err)
	}
	s, err := replay.Load(source, v.stdin, p)
	if err != nil {
		return "", nil, err
	}
	for _, line := range s.Omissions.Lines() {
		notes = append(notes, "not checked: "+line)
	}
	return "a valid script for " + p.Name, notes, nil
}

// load returns a profile as a run would boot it, with its chart and manifests found to be good.
func (v validator) load(reference string) (profile.Profile, error) {
	p, err := profile.Load(reference, v.scenarios...)
	if err != nil {
		return profile.Profile{}, err
	}
	if err := replay.CheckDeviations(p); err != nil {
		return profile.Profile{}, fmt.Errorf("%s: %w", reference, err)
	}
	provider, err := kind.New(p, kind.Options{Reference: reference, Kubernetes: v.kubernetes, Images: string(image.Auto)})
	if err != nil {
		return profile.Profile{}, fmt.Errorf("%s: %w", reference, err)
	}
	return provider.Describe().Profile, nil
}
