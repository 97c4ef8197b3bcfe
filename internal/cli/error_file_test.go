package cli_test

import (
	"io"
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/internal/cli"
	"github.com/netdrill/netdrill/internal/report"
	"github.com/netdrill/netdrill/internal/run"
	"github.com/netdrill/netdrill/internal/run/matrix"
)

func TestARunLeavesItsErrorForItsMatrix(t *testing.T) {
	g := NewWithT(t)
	dir := t.TempDir()
	file := filepath.Join(dir, "error")
	args := []string{"run", "--artifacts", dir, "--context=staging", "--" + matrix.ErrorFileFlag, file}
	status := cli.Execute(args, io.Discard, io.Discard, func() ([]run.Scenario, error) { return nil, nil })
	g.Expect(status).To(Equal(report.ExitCouldNotRun))
	g.Expect(os.ReadFile(file)).To(BeEquivalentTo("--context needs --kubeconfig"))
}
