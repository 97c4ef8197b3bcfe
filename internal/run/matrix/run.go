package matrix

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/internal/base/command"
	"github.com/netdrill/netdrill/internal/report"
	"github.com/netdrill/netdrill/internal/run"
)

// Runner carries out jobs, each as a `netdrill run` of its own: kind takes its network from the environment, so one
// process cannot boot two clusters at once.
type Runner struct {
	// Program is the command that stands for `netdrill`.
	Program   []string
	Artifacts string
	Seed      int64
	AtOnce    int
	// Conduct is that of the matrix as a whole: its runs share the time-out, and a fast failure keeps the rest from starting.
	Conduct run.Conduct
	// Out must be safe for concurrent use, as a file is.
	Out io.Writer
}

// SupersedeEarlier sets aside the earlier passes of jobs, which a gate would take for those of a matrix that was cut short.
func SupersedeEarlier(jobs []Job, artifacts string) error {
	earlier := slices.DeleteFunc(run.SavedRuns(artifacts), func(run *report.Run) bool {
		return !slices.ContainsFunc(jobs, func(job Job) bool { return job.wrote(run) && job.Shard.Replaces(run.Shard()) })
	})
	_, err := run.Supersede(artifacts, earlier, "its matrix has not come to it, or could not start it")
	return err
}

// Run carries out every job, whatever becomes of the others, unless its conduct ends the matrix early.
func (r Runner) Run(ctx context.Context, jobs []Job) Outcomes {
	outcomes := make(Outcomes, len(jobs))
	began := time.Now()
	var blocked atomic.Bool
	var running errgroup.Group
	running.SetLimit(r.AtOnce)
	for i, job := range jobs {
		running.Go(func() error {
			if conduct, err := r.conductAfter(time.Since(began), blocked.Load()); err != nil {
				outcomes[i] = Outcome{Job: job, Trouble: "not run: " + err.Error()}
			} else {
				outcomes[i] = r.run(ctx, job, conduct)
			}
			if job.Gates && outcomes[i:i+1].Gate().Verdict().Blocks() {
				blocked.Store(true)
			}
			return nil
		})
	}
	_ = running.Wait() // none returns an error
	return outcomes
}

// conductAfter returns the conduct of a run that starts some time into the matrix, or why none may start.
func (r Runner) conductAfter(elapsed time.Duration, blocked bool) (run.Conduct, error) {
	conduct := r.Conduct
	if conduct.FailFast && blocked {
		return conduct, errors.New("--fail-fast ended the matrix")
	}
	if conduct.Timeout == 0 {
		return conduct, nil
	}
	conduct.Timeout = (conduct.Timeout - elapsed).Round(time.Second)
	if conduct.Timeout <= 0 {
		return conduct, fmt.Errorf("the --timeout of %s ran out", r.Conduct.Timeout)
	}
	return conduct, nil
}

func (r Runner) run(ctx context.Context, job Job, conduct run.Conduct) Outcome {
	if ctx.Err() != nil {
		return Outcome{Job: job, Trouble: "could not run: the matrix was interrupted"}
	}
	began := time.Now()
	reported, err := r.spawn(ctx, job, conduct)
	outcome := Outcome{Job: job, Run: r.reportSince(began, job)}
	reason := cmp.Or(reported, cmp.Or(err, errNoReport).Error())
	switch {
	case outcome.Run == nil:
		outcome.Trouble = "could not run: " + reason
	case err != nil && (reported != "" || outcome.Run.Gate() == check.Pass):
		outcome.Trouble = "did not end cleanly: " + reason
	}
	return outcome
}

var errNoReport = errors.New("it wrote no report")

// ErrorFileFlag is the hidden flag of `netdrill run` that names a file for its error. The exit status alone does not
// tell an error from a verdict that blocks.
const ErrorFileFlag = "error-file"

// spawn runs a job's process, and returns the first line of the error that it reported, if any.
func (r Runner) spawn(ctx context.Context, job Job, conduct run.Conduct) (reported string, err error) {
	errorFile, err := os.CreateTemp("", "netdrill-error-")
	if err != nil {
		return "", err
	}
	defer os.Remove(errorFile.Name())
	defer errorFile.Close()

	var background []string
	if job.background != nil {
		background = []string{fmt.Sprint("--background-services=", *job.background)}
	}
	process := command.New(slices.Concat(r.Program, []string{
		"run",
		"--profile=" + job.Profile,
		"--k8s=" + job.Kubernetes,
		"--images=" + job.Images,
		"--focus=" + job.Focus,
		"--artifacts=" + r.Artifacts,
		fmt.Sprint("--seed=", r.Seed),
		"--" + ErrorFileFlag + "=" + errorFile.Name(),
		"--shard=" + job.Shard.String(),
		fmt.Sprint("--fail-fast=", conduct.FailFast),
		fmt.Sprint("--timeout=", conduct.Timeout),
		fmt.Sprint("--verbose=", conduct.Verbose),
	}, background)...).Prepare(ctx)
	process.SysProcAttr.Setpgid = true // so that a terminal's Ctrl-C reaches it through us, once
	process.WaitDelay = 0              // it takes as long as it needs to remove its cluster
	runErr := r.runAndRelay(job, process)
	text, err := io.ReadAll(errorFile)
	return report.FirstLine(string(text)), errors.Join(runErr, err)
}

// runAndRelay passes on what a process prints, and once it has ended, what it wrote to its standard error.
func (r Runner) runAndRelay(job Job, process *exec.Cmd) error {
	var stderr bytes.Buffer
	process.Stderr = &stderr
	stdout, err := process.StdoutPipe()
	if err != nil {
		return err
	}
	if err := process.Start(); err != nil {
		return err
	}
	r.relay(job, stdout)
	err = process.Wait()
	r.relay(job, &stderr)
	return err
}

func (r Runner) relay(job Job, output io.Reader) {
	lines := bufio.NewReader(output)
	for {
		line, err := lines.ReadString('\n')
		if line != "" {
			fmt.Fprintf(r.Out, "%s | %s\n", job.Name, strings.TrimSuffix(line, "\n"))
		}
		if err != nil {
			return
		}
	}
}

// reportSince returns the job's report, unless all that is there was left by earlier runs.
func (r Runner) reportSince(began time.Time, job Job) *report.Run {
	for _, run := range run.SavedRuns(r.Artifacts) {
		if job.wrote(run) && run.Shard() == job.Shard && run.StartError == "" && !run.Began.Before(began) {
			return run
		}
	}
	return nil
}
