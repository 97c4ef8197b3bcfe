package cli

import (
	"errors"
	"strconv"

	"github.com/spf13/cobra"
)

const backgroundFlag = "background-services"

// addBackgroundFlag leaves count nil unless the flag is given, as 0 overrides a profile too.
func addBackgroundFlag(command *cobra.Command, count **int) {
	command.Flags().Func(backgroundFlag, "fill the cluster with `N` other Services, which keep changing (default: the profile's, and none with --kubeconfig)",
		func(text string) error {
			n, err := strconv.Atoi(text)
			*count = &n
			if err != nil {
				return errors.New("it must be a whole number, such as 3000")
			}
			return nil
		})
}
