package detector_test

import (
	"context"
	"io"
	"os"
	"os/exec"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/diagnosis/detector"
)

// localShell is this machine, with some of its programs replaced by shell functions.
type localShell struct {
	cluster.Machine
	functions []string
}

func (l localShell) Stream(ctx context.Context, input io.Reader, output io.Writer, args ...string) error {
	shell := exec.CommandContext(ctx, args[0], args[1:]...)
	shell.Env = append(os.Environ(), l.functions...)
	shell.Stdin = input
	shell.Stdout = output
	return shell.Run()
}

func TestAReadingSaysWhatTheProxyAnswered(t *testing.T) {
	const metrics = `printf '%s\n' 'other 1' '` + cluster.LastSync + ` 10' '` + cluster.LastQueued + ` 12'`
	for name, c := range map[string]struct {
		pgrep, curl string
		want        detector.Reading
	}{
		"failing its health check": {
			"echo 7", `case "$*" in *healthz) return 22;; *metrics) ` + metrics + `;; esac`,
			detector.Reading{PID: "7", Live: true, Scraped: true, LastSync: time.Unix(10, 0), LastQueued: time.Unix(12, 0)},
		},
		"gone": {"false", "false", detector.Reading{}},
	} {
		var node cluster.Node
		node.SetMachine(localShell{functions: []string{"BASH_FUNC_pgrep%%=() { " + c.pgrep + "; }", "BASH_FUNC_curl%%=() { " + c.curl + "; }"}})
		reader := detector.NewReader(t.Context(), node)
		for range 2 {
			reading, err := reader.Read()
			reading.At = time.Time{}
			NewWithT(t).Expect(reading, err).To(Equal(c.want), name)
		}
		reader.Close()
	}
}

func TestAReadingNeedsAShellOnTheNode(t *testing.T) {
	reader := detector.NewReader(t.Context(), cluster.Node{Host: cluster.Host{Name: "theirs"}})
	defer reader.Close()
	NewWithT(t).Expect(reader.Read()).Error().To(MatchError(cluster.ErrNoMachine))
}
