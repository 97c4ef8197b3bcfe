package cli_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/cli"
	"github.com/netdrill/netdrill/internal/report/reporttest"
	"github.com/netdrill/netdrill/internal/run"
)

func execute(args ...string) (status int, stdout, stderr string) {
	var out, errs strings.Builder
	status = cli.Execute(args, &out, &errs, func() ([]run.Scenario, error) {
		catalogue := []run.Scenario{
			{ID: "udp/one", Summary: "first"},
			{ID: "wedge/two", Summary: "second", Disruptive: true},
			{ID: "lost/three", Needs: []profile.Capability{profile.SpareControlPlanes}},
		}
		for _, name := range profile.BuiltIn() {
			p, err := profile.Load(name)
			if err != nil {
				return nil, err
			}
			for _, deviation := range p.KnownDeviations {
				catalogue = append(catalogue, run.Scenario{ID: deviation.Scenario})
			}
		}
		return catalogue, nil
	})
	return status, out.String(), errs.String()
}

func TestBadInputGetsOneMessageBeforeAnythingIsBuilt(t *testing.T) {
	g := NewWithT(t)
	dir := t.TempDir()
	store := t.TempDir()
	t.Chdir(dir)
	t.Setenv("NETDRILL_CACHE", store)
	t.Setenv("DOCKER_HOST", "unix://"+filepath.Join(dir, "no-engine.sock"))
	g.Expect(os.WriteFile("typo.yaml", []byte("name: mine\nextends: flannel-iptables\nkubernets: '1.37'\n"), 0o600)).To(Succeed())
	g.Expect(os.WriteFile("config", []byte(`{"current-context": "staging", "contexts": [{"name": "staging", "context": {"cluster": "c"}}],
		"clusters": [{"name": "c", "cluster": {"server": "https://127.0.0.1:1"}}]}`), 0o600)).To(Succeed())

	for args, complaint := range map[string]string{
		"run --profile flanel-iptables":             `did you mean "flannel-iptables"?`,
		"run --profile typo.yaml":                   `typo.yaml:3: unknown key "kubernets"; did you mean "kubernetes"?`,
		"run --k8s latest":                          `"latest" is not a Kubernetes version`,
		"run --k8s 1.12":                            "the oldest release that runs is 1.30",
		"run --k8s 1.99":                            "name a release of 1.99 in full",
		"run --profile kindnet-ipvs --images built": "kindnet has only official images",
		"run --images cached":                       "must be auto, official or built",
		"run --focus tcp/":                          `"tcp/" matches no scenario id`,
		"run --focus lost/":                         "needs spare-control-planes",
		"run --load-balancers":                      "needs --kubeconfig",
		"run --kubeconfig config --agent-image a --load-balancers --no-node-ports": "cannot go with",
		"agent-image --push netdrill:v1":                                           "needs a name with its registry",
		"agent-image --arch x86_64 agent.tar":                                      "no image for the architecture",
		"monitor status":                                                           "--kubeconfig must name",
		"monitor install --kubeconfig config":                                      "--image must name",
		"monitor manifests --image a --watch checkout":                             "namespace/name",
		"monitor manifests --image a --set interval=2s":                            "it must be from 10s",
		"run --focus (":                                                 "not a regular expression",
		"run --artifacts typo.yaml/out":                                 "cannot write to the artifacts folder",
		"run --parallel -1":                                             "at least 1",
		"matrix --profile flannel-iptables,typo.yaml":                   "typo.yaml:3: unknown key",
		"run --repeat 0":                                                "from 1 to 1000",
		"run --agent-image agent":                                       "--agent-image needs --kubeconfig",
		"run --kubeconfig=":                                             "names no file",
		"run --kubeconfig config":                                       "needs --agent-image",
		"run --kubeconfig config --agent-image agent --keep":            "--keep is for a cluster that netdrill boots",
		"run --kubeconfig absent --agent-image agent":                   "cannot read the kubeconfig absent",
		"run --kubeconfig config --agent-image agent --context stagin":  `did you mean "staging"?`,
		"run --kubeconfig config --agent-image agent --focus wedge/two": "disturbs the cluster",
		"report":                              "usage: netdrill report DIR...",
		"report . --deadline programming":     "a name and a time",
		"report . --require tcp/*":            "matches no scenario id",
		"report . --require=":                 "names nothing",
		"compare .":                           "usage: netdrill compare BASE CANDIDATE",
		"compare . .":                         "there is no report.json",
		"matrix --jobs 0":                     "at least 1",
		"matrix --summary typo.yaml/table.md": "cannot write the summary",
		"gate nowhere":                        "no such file or directory",
		"run --shard 2":                       "two numbers, such as 2/4",
		"run --shard 0/4":                     "the shards are 1/4 to 4/4",
		"matrix --shard 5/4":                  "the shards are 1/4 to 4/4",
		"run --shard 1/0":                     "from 1 to 256 shards",
		"run --skip (":                        "--skip is not a regular expression",
		"run --skip tcp/":                     `--skip "tcp/" matches no scenario id`,
		"gate . --skip .":                     "leaves no scenario to play",
		"run --timeout -1s":                   "--timeout must be a time",
		"matrix --timeout -1s":                "--timeout must be a time",
		"list --json --shards 0":              "--shards must be from 1",
		"run --kep":                           "unknown flag",
		"run":                                 "no-engine.sock does not answer",
		"clean":                               "no-engine.sock does not answer",
	} {
		status, stdout, stderr := execute(strings.Fields(args)...)
		g.Expect(status).To(Equal(2), args)
		g.Expect(stdout).To(BeEmpty(), args)
		g.Expect(stderr).To(And(HavePrefix("netdrill: "), ContainSubstring(complaint)), args)
		g.Expect(strings.Count(stderr, "\n")).To(Equal(1), stderr)
	}
	g.Expect(filepath.Glob(filepath.Join(store, "*", "*"))).To(BeEmpty())
	g.Expect(filepath.Glob("*")).To(ConsistOf("typo.yaml", "config"))
}

func TestList(t *testing.T) {
	g := NewWithT(t)
	status, stdout, _ := execute("list", "--focus", "^wedge/")
	g.Expect(status).To(BeZero())
	g.Expect(stdout).To(And(MatchRegexp(`wedge/two +\? +alone +no +second`), Not(ContainSubstring("udp/one")), MatchRegexp(`flannel-iptables .*ipv4\n`)))
	g.Expect(stdout).To(MatchRegexp(`kindnet-ipvs .*not yet run\n`))

	_, stdout, _ = execute("list", "--skip", "^wedge/")
	g.Expect(stdout).To(And(MatchRegexp(`udp/flow-service-deleted +\d+s `), Not(ContainSubstring("wedge/two"))))
}

func TestReportNeverLeavesAnEarlierPassBehind(t *testing.T) {
	g := NewWithT(t)
	run := reporttest.Copy(t)
	t.Chdir(t.TempDir())
	status, stdout, _ := execute("report", run.Dir())
	g.Expect(status).To(BeZero())
	g.Expect(stdout).NotTo(ContainSubstring("\x1b"), "off a terminal, output is plain")
	g.Expect(filepath.Glob("_report/*")).To(ConsistOf("_report/junit.xml", "_report/report.html", "_report/summary.md"))

	status, _, _ = execute("report", run.Dir(), "--require", "calico-iptables")
	g.Expect(status).To(Equal(2))
	g.Expect(os.ReadFile("_report/junit.xml")).To(ContainSubstring(`<error message="calico-iptables is required`))

	_, _, stderr := execute("report", run.Dir(), "--out", run.Dir())
	g.Expect(stderr).To(ContainSubstring("whose own reports would be lost"))
}

func TestCompletion(t *testing.T) {
	_, stdout, _ := execute("__complete", "run", "--profile", "cilium-")
	NewWithT(t).Expect(stdout).To(HavePrefix("cilium-ebpf\ncilium-iptables\n:"))
}
