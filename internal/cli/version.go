package cli

import (
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"github.com/netdrill/netdrill/internal/base/version"
	"github.com/netdrill/netdrill/internal/provider/image"
)

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print netdrill's version, and the versions of Kubernetes that it pins",
		Example: "  netdrill version",
		Args:    cobra.NoArgs,
		Run: func(cmd *cobra.Command, _ []string) {
			agent := "compiled on first use, which needs Go"
			if image.CarriesPrograms() {
				agent = "prebuilt"
			}
			cmd.Printf("netdrill %s %s/%s %s\nagent: %s\nKubernetes: %s\n",
				version.Own(), runtime.GOOS, runtime.GOARCH, runtime.Version(), agent, strings.Join(image.Pinned(), ", "))
		},
	}
}
