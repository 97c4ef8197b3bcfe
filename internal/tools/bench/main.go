// Command bench measures what a run costs, and how exact its times are. It is netdrill with two more scenarios, and
// runs itself as that. It needs Linux.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/base/command"
	"github.com/netdrill/netdrill/internal/report"
	"github.com/netdrill/netdrill/internal/tools/bench/scenarios"
	"github.com/netdrill/netdrill/suites"
)

// roleVariable tells the processes that bench starts which of its two runs they belong to.
const roleVariable = "NETDRILL_BENCH"

// The values of roleVariable.
const (
	costRole   = "cost"
	limitsRole = "limits"
)

type settings struct {
	profile, kubernetes, focus, artifacts, against string
	// self is this program.
	self string
}

// measurement is one run.
type measurement struct{ name, program, role, selection string }

func main() {
	switch os.Getenv(roleVariable) {
	case limitsRole:
		scenarios.Register()
		os.Exit(suites.Main())
	case costRole:
		os.Exit(suites.Main())
	}
	var s settings
	flag.StringVar(&s.profile, "profile", profile.Default, "a built-in profile's name, or a profile file")
	flag.StringVar(&s.kubernetes, "k8s", "", "the Kubernetes version (default: the profile's)")
	flag.StringVar(&s.focus, "focus", "", "the scenarios whose cost is measured (default: the headline ones); with --against, the works that are timed")
	flag.StringVar(&s.against, "against", "", "a commit of this checkout: compare its speed with ours, in place of the other measurements")
	flag.StringVar(&s.artifacts, "artifacts", "_artifacts", "the folder below which bench/ gets the reports")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := s.measure(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func (s settings) measure(ctx context.Context) (err error) {
	s.self, err = os.Executable()
	if err != nil {
		return err
	}
	if s.against != "" {
		return s.compareSpeed(ctx, s.against)
	}
	selection := "--headline"
	if s.focus != "" {
		selection = "--focus=" + s.focus
	}
	var cost usage
	usual, err := s.run(ctx, measurement{name: costRole, program: s.self, role: costRole, selection: selection}, cost.meter)
	if err != nil {
		return err
	}
	spent, err := phases(usual)
	if err != nil {
		return err
	}
	if err := errors.Join(spent.Print(os.Stdout), cost.summary(usual).Print(os.Stdout)); err != nil {
		return err
	}

	own, err := s.run(ctx, measurement{name: limitsRole, program: s.self, role: limitsRole, selection: "--focus=^bench/"}, (*exec.Cmd).Run)
	if err != nil {
		return err
	}
	outages, _ := own.Scenario(scenarios.Accuracy) // a run that passed has played it
	return errors.Join(rates(own).Print(os.Stdout), accuracy(outages).Print(os.Stdout))
}

// run has netdrill play some scenarios, and returns its report if they all pass.
func (s settings) run(ctx context.Context, m measurement, execute func(*exec.Cmd) error) (*report.Run, error) {
	folder := filepath.Join(s.artifacts, "bench", m.name)
	log, err := create(folder + ".log")
	err = errors.Join(err, os.RemoveAll(folder))
	if err != nil {
		return nil, err
	}
	defer log.Close()
	fmt.Printf("measuring %s; the run's progress is in %s\n", m.name, log.Name())
	netdrill := command.New(m.program, "run", m.selection, "--profile="+s.profile, "--k8s="+s.kubernetes, "--artifacts="+folder)
	netdrill.Env = []string{roleVariable + "=" + m.role}
	process := netdrill.Prepare(ctx)
	process.Stdout = log
	process.Stderr = os.Stderr
	process.WaitDelay = 0 // netdrill takes as long as it needs to remove its cluster
	if err := execute(process); err != nil {
		return nil, fmt.Errorf("the run did not pass (%w): see %s", err, log.Name())
	}
	runs, problems := report.FindSome(folder)
	if len(problems) > 0 {
		return nil, errors.Join(problems...)
	}
	return runs[0], nil
}

func create(file string) (*os.File, error) {
	if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
		return nil, err
	}
	return os.Create(file)
}
