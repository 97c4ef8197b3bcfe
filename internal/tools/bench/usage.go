package main

import (
	"cmp"
	"fmt"
	"maps"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/procfs"

	"github.com/netdrill/netdrill/fixtures/clients"
	"github.com/netdrill/netdrill/internal/report"
)

const (
	sampleEvery = time.Second
	mebibyte    = 1 << 20
)

// usage is what the machine's processes used during a run. The nodes' are among them, as they share its kernel.
type usage struct {
	// suiteSeconds is the processor time of the run and all that it started, which includes the engine's client.
	suiteSeconds float64
	// suiteBytes counts each page that those share only once.
	suiteBytes uint64
	processes  map[identity]*process
}

// identity tells a process from a later one with its id.
type identity struct {
	pid     int
	started uint64
}

type process struct {
	program         string
	client          bool
	first, last     time.Time
	before, seconds float64 // of processor time: at the first look, and at the last
	bytes           int
}

// meter carries out a run, and watches it.
func (u *usage) meter(run *exec.Cmd) error {
	u.processes = map[identity]*process{}
	if err := run.Start(); err != nil {
		return err
	}
	ended := make(chan error, 1)
	go func() { ended <- run.Wait() }()
	tick := time.Tick(sampleEvery)
	for {
		u.sample(run.Process.Pid)
		select {
		case err := <-ended:
			u.suiteSeconds = (run.ProcessState.UserTime() + run.ProcessState.SystemTime()).Seconds()
			return err
		case <-tick:
		}
	}
}

// sample passes over what it cannot read, as processes end all the time.
func (u *usage) sample(root int) {
	all, _ := procfs.AllProcs()
	children := map[int][]procfs.Proc{}
	for _, p := range all {
		if stat, err := p.Stat(); err == nil {
			children[stat.PPID] = append(children[stat.PPID], p)
			u.count(p, stat)
		}
	}
	var bytes uint64
	suite := slices.DeleteFunc(all, func(p procfs.Proc) bool { return p.PID != root })
	for i := 0; i < len(suite); i++ {
		pages, _ := suite[i].ProcSMapsRollup()
		bytes += pages.Pss
		suite = append(suite, children[suite[i].PID]...)
	}
	u.suiteBytes = max(u.suiteBytes, bytes)
}

func (u *usage) count(p procfs.Proc, stat procfs.ProcStat) {
	id := identity{p.PID, stat.Starttime}
	if u.processes[id] == nil {
		u.processes[id] = &process{first: time.Now(), before: stat.CPUTime()}
	}
	seen := u.processes[id]
	if seen.program != stat.Comm { // a process may have been seen between its fork and its exec
		arguments, _ := p.CmdLine()
		seen.client = slices.Contains(arguments, "--control="+clients.PodSocket) || slices.Contains(arguments, "--control="+clients.HostSocket)
	}
	seen.program = stat.Comm
	seen.last = time.Now()
	seen.seconds = stat.CPUTime()
	seen.bytes = max(seen.bytes, stat.ResidentMemory())
}

func (u *usage) summary(run *report.Run) report.Summary {
	const listed = 12
	byProgram := map[string]float64{}
	var busiest float64
	var largest int
	for _, p := range u.processes {
		byProgram[strings.Replace(p.program, "bench", "netdrill", 1)] += p.seconds - p.before
		if lived := p.last.Sub(p.first); p.client && lived > 10*sampleEvery {
			busiest = max(busiest, (p.seconds-p.before)/lived.Seconds())
			largest = max(largest, p.bytes)
		}
	}
	summary := report.Summary{
		Rows:   [][]string{{"Program", "Processor seconds"}},
		Legend: "These leave out what a process does before the first look at it and after the last, a second apart.",
		Remarks: []string{
			fmt.Sprintf("The busiest client used %.1f%% of a core, and the largest %d MiB.", 100*busiest, largest/mebibyte),
		},
		Conclusion: fmt.Sprintf("The suite used %.0f processor seconds, which is %.0f%% of a core, and at most %d MiB.",
			u.suiteSeconds, 100*u.suiteSeconds/run.Seconds, u.suiteBytes/mebibyte),
	}
	programs := slices.SortedFunc(maps.Keys(byProgram), func(a, b string) int { return cmp.Compare(byProgram[b], byProgram[a]) })
	for _, program := range programs[:min(listed, len(programs))] {
		summary.Rows = append(summary.Rows, []string{program, fmt.Sprintf("%.1f", byProgram[program])})
	}
	return summary
}
