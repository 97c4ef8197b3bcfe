package cli

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/netdrill/netdrill/internal/report"
)

// summaryFile is where a command adds its summary as Markdown, if anywhere.
type summaryFile string

func (f *summaryFile) addTo(command *cobra.Command) {
	command.Flags().StringVar((*string)(f), "summary", "", "a file to which to add the table, as Markdown")
}

// show prints a summary, and adds it to the file.
func (f *summaryFile) show(cmd *cobra.Command, summary report.Summary) error {
	return errors.Join(summary.Print(cmd.OutOrStdout()), f.add(summary.Markdown()))
}

func (f *summaryFile) add(markdown string) error {
	if *f == "" {
		return nil
	}
	file, err := os.OpenFile(string(*f), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		return fmt.Errorf("cannot write the summary: %w", err)
	}
	_, err = file.WriteString(markdown)
	return errors.Join(err, file.Close())
}
