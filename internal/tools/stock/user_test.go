//go:build engine && linux

package stock

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"al.essio.dev/pkg/shellescape"
	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/internal/base/command"
	"github.com/netdrill/netdrill/internal/provider/image"
	"github.com/netdrill/netdrill/internal/report"
)

// lightScenario starts one pod, and has no deadline to meet.
const lightScenario = "^service/api$"

// user is someone in the docker group, on a machine whose engine has never been used.
type user struct {
	t        *testing.T
	supplies supplies
	// shell returns the command that runs a script as the user, in their home folder.
	shell func(script string) command.Command
}

func (u user) output(ctx context.Context, script string) string {
	u.t.Helper()
	output, err := u.shell(script).Output(ctx)
	NewWithT(u.t).Expect(err).NotTo(HaveOccurred())
	return output
}

// install unpacks the archive into a folder that is then netdrill's whole PATH, and has only docker besides.
func (u user) install(ctx context.Context) {
	u.t.Helper()
	g := NewWithT(u.t)
	g.Expect(u.output(ctx, "id -u")).NotTo(Equal("0"))
	g.Expect(u.output(ctx, "docker images --all --quiet")).To(BeEmpty())
	archive, err := os.Open(u.supplies.archive)
	g.Expect(err).NotTo(HaveOccurred())
	defer archive.Close()
	const unpack = `mkdir bin tmp && tar -xz -C bin netdrill && ln -s "$(command -v docker)" bin`
	g.Expect(u.shell(unpack).WithInput(archive).Run(ctx)).To(Succeed())
}

// netdrill shows what the program says as it goes, and returns that with its exit status.
func (u user) netdrill(ctx context.Context, args ...string) (said string, status int) {
	u.t.Helper()
	var output bytes.Buffer
	process := u.shell(`PATH=$HOME/bin TMPDIR=$HOME/tmp exec netdrill ` + shellescape.QuoteCommand(args)).Prepare(ctx)
	process.Stdout = io.MultiWriter(&output, u.t.Output())
	process.Stderr = process.Stdout
	err := process.Run()
	NewWithT(u.t).Expect(process.ProcessState).NotTo(BeNil(), "it did not start: %v", err)
	return output.String(), process.ProcessState.ExitCode()
}

// passes requires a run on the registry's images to pass and to leave nothing. It returns what the run said.
func (u user) passes(ctx context.Context, profile, focus string) string {
	u.t.Helper()
	g := NewWithT(u.t)
	before := u.inventory(ctx)
	said, status := u.netdrill(ctx, "run", "--profile="+profile, "--focus="+focus, "--images=official", "--k8s="+u.supplies.kubernetes)
	runs, problems := report.FindSome(u.fetchArtifacts(ctx))
	g.Expect(status).To(Equal(report.ExitPassed))
	g.Expect(problems).To(BeEmpty())
	g.Expect(runs[0].Images).To(BeEquivalentTo(image.Official))
	g.Expect(runs[0].Environment).To(HaveKeyWithValue("os", ContainSubstring("trixie")))
	g.Expect(runs[0].Scenarios).To(ContainElement(HaveField("Verdict", check.Pass)))

	g.Expect(u.inventory(ctx)).To(ConsistOf(before))
	node := "kindest/node:" + u.supplies.kubernetes
	g.Expect(u.output(ctx, "docker run --rm --network host --cap-add NET_ADMIN --entrypoint nft "+node+" list tables")).
		NotTo(ContainSubstring("netdrill"))
	return said
}

// inventory lists what a run could leave, but for its reports and the images that it keeps for the next.
func (u user) inventory(ctx context.Context) []string {
	u.t.Helper()
	return strings.Split(u.output(ctx, `set -e
		docker ps --all --format 'container {{.Names}}'
		docker network ls --format 'network {{.Name}}'
		docker volume ls --format 'volume {{.Name}}'
		docker images --filter 'reference=netdrill-*' --format 'image {{.Repository}}'
		find . -path './tmp/*' -o -path './.cache/netdrill/clusters/*/*' -o -path './.kube' -o -name '*.partial*'
		pgrep --list-full --exact --uid "$(id -u)" 'netdrill|docker' || [ $? = 1 ]`), "\n")
}

// fetchArtifacts copies the user's reports to a folder named after the test, and returns it.
func (u user) fetchArtifacts(ctx context.Context) string {
	u.t.Helper()
	g := NewWithT(u.t)
	dir := cmp.Or(os.Getenv("ARTIFACTS"), "_artifacts")
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(moduleRoot, dir)
	}
	dir = filepath.Join(dir, u.t.Name())
	g.Expect(os.RemoveAll(dir)).To(Succeed())
	g.Expect(os.MkdirAll(dir, 0o755)).To(Succeed())
	packed, err := u.shell("tar -c -C _artifacts .").Prepare(ctx).Output()
	g.Expect(err).NotTo(HaveOccurred(), "fetch the run's reports")
	g.Expect(command.New("tar", "-x", "--no-same-owner", "-C", dir).WithInput(bytes.NewReader(packed)).Run(ctx)).To(Succeed())
	return dir
}
