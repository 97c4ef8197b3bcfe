package run

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/internal/provider/docker"
	"github.com/netdrill/netdrill/internal/report"
	"github.com/netdrill/netdrill/internal/run/session"
)

// How long an interrupted scenario gets to heal its faults and tidy up, which matters only on a cluster that stays.
const (
	healGrace    = 3 * time.Minute
	discardGrace = 3 * time.Second
)

// play runs one scenario, in a process of its own if it is a spec, and judges the history that it leaves.
func (r *run) play(ctx context.Context, in *round, scenario Scenario) report.Scenario {
	began := time.Now()
	r.log.Printf("%s: %s", scenario.ID, scenario.Summary)
	var processErr error
	if scenario.Program != nil {
		processErr = r.perform(ctx, in, scenario)
	} else {
		processErr = r.spawn(ctx, in, scenario.ID)
	}

	result := r.notRun(scenario, in, "")
	h, err := history.Load(in.folder.History(scenario.ID))
	switch {
	case err != nil && ctx.Err() != nil:
		result.Conclude(check.Inconclusive, "the run was interrupted")
	case err != nil && scenario.Program != nil:
		result.Conclude(check.Inconclusive, cmp.Or(processErr, err).Error())
	case err != nil:
		result.Conclude(check.Inconclusive, fmt.Sprintf("its process left no history (%v); see %s", cmp.Or(processErr, err), in.folder.Log(scenario.ID)))
	default:
		result.Judge(h)
	}
	if (result.Verdict == check.Pass || result.Verdict == check.KnownDeviation) && processErr != nil {
		result.Conclude(check.Inconclusive, fmt.Sprintf("its history passes, but its process did not (%v); see %s", processErr, in.folder.Log(scenario.ID)))
	}
	if result.Verdict.Blocks() && !r.onExisting() {
		r.abortFor(docker.Lost(ctx))
		if cause := context.Cause(ctx); errors.Is(cause, docker.ErrLost) { // and took the nodes with it, perhaps
			result = r.notRun(scenario, in, "")
			result.Conclude(check.Inconclusive, cause.Error())
		}
	}
	result.PointToEvidence()
	result.Seconds = report.Seconds(time.Since(began))
	return result
}

func (r *run) spawn(ctx context.Context, in *round, id string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	s := session.Session{Scenario: id, Seed: in.Seed, Cluster: r.cluster, HistoryFile: in.folder.History(id), EvidenceDir: in.folder.Evidence(id)}
	if r.slot != nil {
		s.Lock = r.slot.ScenarioLock()
	}
	assignment, err := s.Environment()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(in.folder.Log(id)), 0o755); err != nil {
		return err
	}
	output, err := os.Create(in.folder.Log(id))
	if err != nil {
		return err
	}
	defer output.Close()
	progress, progressWriter, err := os.Pipe()
	if err != nil {
		return err
	}
	defer progress.Close()

	process := exec.CommandContext(ctx, self)
	process.Env = append(os.Environ(), assignment)
	process.Stdout, process.Stderr, process.ExtraFiles = output, output, []*os.File{progressWriter}
	// In a group of its own, so that a terminal's Ctrl-C reaches it through us, once, and spares its heals.
	process.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	lifeline, err := process.StdinPipe()
	if err == nil {
		process.Cancel, process.WaitDelay = lifeline.Close, discardGrace
		if r.onExisting() || r.slot.Keep {
			process.WaitDelay = healGrace
		}
		err = process.Start()
	}
	_ = progressWriter.Close() // the process has its own copy
	if err != nil {
		return err
	}
	for lines := bufio.NewScanner(progress); lines.Scan(); {
		r.log.Printf("  %s: %s", id, lines.Text())
	}
	return process.Wait()
}
