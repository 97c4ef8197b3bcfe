package main

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
)

const (
	mebibyte = 1 << 20
	// What an agent may use.
	agentCoreAim   = 0.01
	agentMemoryAim = 20 * mebibyte
	// flatMemory is how much a process's peak in the second half of a soak may exceed that in the first.
	flatMemory = 1.1
)

// consumption is what one process has used.
type consumption struct {
	processor time.Duration
	resident  int
}

// usage is that of the monitor's agents and controllers at one time, by node and process id.
type usage struct {
	at                  time.Time
	agents, controllers map[string]consumption
}

// printConsumption gives a line for each process whose command matches: its id, its threads' nanoseconds on a processor,
// and its resident KiB.
const printConsumption = `for pid in $(pgrep --full "$1"); do
	echo "$pid $(cat /proc/$pid/task/*/schedstat | awk '{ sum += $1 } END { printf "%.0f", sum }') $(awk '/^VmRSS/ { print $2 }' /proc/$pid/status)"
done`

func (r rig) readUsage(ctx context.Context) (usage, error) {
	u := usage{at: time.Now(), agents: map[string]consumption{}, controllers: map[string]consumption{}}
	for _, node := range r.cluster.Nodes {
		for pattern, into := range map[string]map[string]consumption{"^/agent serve --rounds": u.agents, "^/netdrill-controller": u.controllers} {
			output, err := node.Shell(ctx, printConsumption, pattern)
			if err != nil {
				return u, err
			}
			for line := range strings.Lines(output) {
				var pid, kibibytes int
				var used consumption
				if _, err := fmt.Sscan(line, &pid, &used.processor, &kibibytes); err != nil {
					return u, fmt.Errorf("read %q: %w", line, err)
				}
				used.resident = kibibytes << 10
				into[node.Name+"/"+strconv.Itoa(pid)] = used
			}
		}
	}
	return u, nil
}

func (u usage) String() string {
	return fmt.Sprintf("the largest agent has %.1f MiB, and the largest controller %.1f MiB", largest(u.agents)/mebibyte, largest(u.controllers)/mebibyte)
}

func largest(processes map[string]consumption) (resident float64) {
	for _, used := range processes {
		resident = max(resident, float64(used.resident))
	}
	return resident
}

func judgeUsage(readings []usage) error {
	agentCore, agentMemory, agentErr := summarize("agent", readings, func(u usage) map[string]consumption { return u.agents })
	_, _, controllerErr := summarize("controller", readings, func(u usage) map[string]consumption { return u.controllers })
	if agentCore >= agentCoreAim || agentMemory >= agentMemoryAim {
		agentErr = errors.Join(agentErr, errors.New("an agent uses more than 1% of a core or 20 MiB"))
	}
	return errors.Join(agentErr, controllerErr)
}

// summarize prints and returns the most that one of some processes used. It is an error if their memory is not flat.
func summarize(name string, readings []usage, of func(usage) map[string]consumption) (cores, resident float64, err error) {
	first, last := readings[0], readings[len(readings)-1]
	for process, before := range of(first) {
		after, lasted := of(last)[process]
		if !lasted {
			return 0, 0, fmt.Errorf("the %s %s has been restarted", name, process)
		}
		cores = max(cores, float64(after.processor-before.processor)/float64(last.at.Sub(first.at)))
	}
	var peaks [2]float64
	for i, reading := range readings {
		half := 2 * i / len(readings)
		peaks[half] = max(peaks[half], largest(of(reading)))
	}
	fmt.Printf("Over the last %s, the busiest %s took %.2f%% of a core. The largest had %.1f MiB in the first half, and %.1f in the second.\n",
		last.at.Sub(first.at).Round(time.Second), name, 100*cores, peaks[0]/mebibyte, peaks[1]/mebibyte)
	if peaks[0] == 0 || peaks[1] > flatMemory*peaks[0] {
		err = fmt.Errorf("no %s was found, or its memory grows", name)
	}
	return cores, max(peaks[0], peaks[1]), err
}
