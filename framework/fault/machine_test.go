package fault

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/netdrill/netdrill/framework/cluster"
)

// reply is what a scripted command does.
type reply struct {
	output string
	err    error
}

var (
	succeeds = reply{}
	fails    = reply{err: errors.New("exit status 1")}
)

func prints(output string) reply { return reply{output: output} }

// scriptedMachine runs nothing. It answers commands as it was told to, and fails the test on any other.
type scriptedMachine struct {
	cluster.Machine // no fault streams

	t        *testing.T
	replies  map[string][]reply
	commands []string
	off      bool
	// ignoresKill makes Kill succeed and leave the machine running.
	ignoresKill bool
}

// on sets the successive replies to the commands that contain a fragment. The last reply repeats.
func (m *scriptedMachine) on(fragment string, replies ...reply) { m.replies[fragment] = replies }

func (m *scriptedMachine) Run(_ context.Context, args ...string) (string, error) {
	command := strings.Join(args, " ")
	m.commands = append(m.commands, command)
	for fragment, replies := range m.replies {
		if !strings.Contains(command, fragment) {
			continue
		}
		if len(replies) > 1 {
			m.replies[fragment] = replies[1:]
		}
		next := replies[0]
		if strings.Contains(command, "date +%s%N") {
			next.output = fmt.Sprintf("%d\n%s", time.Now().UnixNano(), next.output)
		}
		return next.output, next.err
	}
	m.t.Fatalf("unexpected command: %s", command)
	return "", nil
}

func (m *scriptedMachine) ran(fragment string) bool {
	return slices.ContainsFunc(m.commands, func(command string) bool { return strings.Contains(command, fragment) })
}

func (m *scriptedMachine) Kill(context.Context) error {
	m.off = !m.ignoresKill
	return nil
}

func (m *scriptedMachine) Start(context.Context) error {
	m.off = false
	return nil
}

func (m *scriptedMachine) Running(context.Context) (bool, error) { return !m.off, nil }
