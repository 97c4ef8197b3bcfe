package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/provider/image"
	"github.com/netdrill/netdrill/internal/run"
)

// addCompletions offers values for whichever of these flags a command has.
func addCompletions(command *cobra.Command, catalogue Catalogue) {
	ids := func() []string {
		scenarios, _ := catalogue() // an error leaves nothing to offer
		return run.IDs(scenarios)
	}
	for flag, offer := range map[string]struct {
		values    func() []string
		otherwise cobra.ShellCompDirective
	}{
		"profile": {profile.BuiltIn, cobra.ShellCompDirectiveDefault},
		"k8s":     {image.Pinned, cobra.ShellCompDirectiveNoFileComp},
		"to":      {profile.BuiltIn, cobra.ShellCompDirectiveDefault},
		"to-k8s":  {image.Pinned, cobra.ShellCompDirectiveNoFileComp},
		"images":  {func() []string { return []string{string(image.Auto), string(image.Official), string(image.Built)} }, cobra.ShellCompDirectiveNoFileComp},
		"focus":   {ids, cobra.ShellCompDirectiveNoFileComp},
		"skip":    {ids, cobra.ShellCompDirectiveNoFileComp},
		"require": {func() []string { return append(profile.BuiltIn(), ids()...) }, cobra.ShellCompDirectiveNoFileComp},
	} {
		// This fails only for a flag that the command lacks.
		_ = command.RegisterFlagCompletionFunc(flag, func(_ *cobra.Command, _ []string, typed string) (matches []string, _ cobra.ShellCompDirective) {
			for _, value := range offer.values() {
				if strings.HasPrefix(value, typed) {
					matches = append(matches, value)
				}
			}
			return matches, offer.otherwise
		})
	}
}
