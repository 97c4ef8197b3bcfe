package run

import (
	"bufio"
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"github.com/netdrill/netdrill/framework/drill/company"
	"github.com/netdrill/netdrill/internal/run/session"
)

// How long an interrupted scenario gets to heal its faults and tidy up, which matters only on a cluster that stays.
const (
	healGrace    = 3 * time.Minute
	discardGrace = 3 * time.Second
)

// spawn plays a spec in a process of this same program, and shows its progress.
func (r *run) spawn(ctx context.Context, in *round, id string, beside neighbours) error {
	process, err := r.scenarioProcess(ctx, in, id, beside)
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

	process.Stdout = output
	process.Stderr = output
	process.ExtraFiles = []*os.File{progressWriter}
	if err := start(process, beside); err != nil {
		return err
	}
	for lines := bufio.NewScanner(progress); lines.Scan(); {
		r.log.Printf("  %s: %s", id, lines.Text())
	}
	return process.Wait()
}

// start starts a process, joins it to its neighbours, and closes our copies of its extra files.
func start(process *exec.Cmd, beside neighbours) error {
	defer func() {
		for _, file := range process.ExtraFiles {
			_ = file.Close()
		}
	}()
	if beside == (neighbours{}) {
		return process.Start()
	}
	ours, theirs, err := socketPair()
	if err != nil {
		return err
	}
	process.ExtraFiles = append(process.ExtraFiles, theirs)
	if beside.member != nil {
		go company.Serve(beside.member, ours)
	} else {
		go func() {
			<-beside.ended
			_ = ours.Close() // that is the whole message
		}()
	}
	return process.Start()
}

// socketPair returns the two ends of a connection, which no process inherits by accident.
func socketPair() (ours, theirs *os.File, err error) {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	ends, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return nil, nil, os.NewSyscallError("socketpair", err)
	}
	syscall.CloseOnExec(ends[0])
	syscall.CloseOnExec(ends[1])
	return os.NewFile(uintptr(ends[0]), "ours"), os.NewFile(uintptr(ends[1]), "theirs"), nil
}

// scenarioProcess returns one that is yet to be started. It stops when its standard input closes, as that does when ctx
// ends or this process dies.
func (r *run) scenarioProcess(ctx context.Context, in *round, id string, beside neighbours) (*exec.Cmd, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	assignment, err := json.Marshal(session.Session{
		Scenario:     id,
		Seed:         in.Seed,
		Provider:     r.cluster.Provider,
		Cluster:      r.clusterFor(id, in.Seed),
		HistoryFile:  in.folder.History(id),
		EvidenceDir:  in.folder.Evidence(id),
		Lock:         r.provided.ScenarioLock,
		HasCompany:   beside.member != nil,
		InBackground: beside.ended != nil,
	})
	if err != nil {
		return nil, err
	}
	process := exec.CommandContext(ctx, self)
	process.Env = append(os.Environ(), session.Marker)
	// In a group of its own, so that a terminal's Ctrl-C reaches it through us, once, and spares its heals.
	process.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	input, err := process.StdinPipe()
	if err != nil {
		return nil, err
	}
	go func() { _, _ = input.Write(assignment) }() // a process that does not get it says so, and leaves no history
	process.Cancel = input.Close
	process.WaitDelay = discardGrace
	if r.provided.Stays {
		process.WaitDelay = healGrace
	}
	return process, nil
}
