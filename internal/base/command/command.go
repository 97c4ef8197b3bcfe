// Package command runs other programs and turns their failures into errors that name the cause.
package command

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"
)

const (
	// stopGrace is how long a cancelled program gets to tidy up before it is killed.
	stopGrace = 5 * time.Second
	// quotedLines is how much of a failed program's output its error repeats.
	quotedLines = 12
	// quotedArgs bounds how much of its command line the error repeats.
	quotedArgs = 160
)

// Command is one invocation. Its arguments never pass through a shell.
type Command struct {
	Args  []string
	Dir   string
	Env   []string // added to this process's environment
	Stdin io.Reader
}

// New returns the command that runs args.
func New(args ...string) Command { return Command{Args: args} }

// WithInput returns c reading from r.
func (c Command) WithInput(r io.Reader) Command {
	c.Stdin = r
	return c
}

// Run runs c and discards its output.
func (c Command) Run(ctx context.Context) error {
	_, err := c.Output(ctx)
	return err
}

// Output runs c and returns its standard output without surrounding space.
func (c Command) Output(ctx context.Context) (string, error) {
	var stdout, stderr bytes.Buffer
	cmd := c.Prepare(ctx)
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	err := cmd.Run()
	output := strings.TrimSpace(stdout.String())
	switch {
	case err == nil:
		return output, nil
	case ctx.Err() != nil:
		return output, fmt.Errorf("%s: %w", c, context.Cause(ctx))
	case stderr.Len() == 0:
		return output, &Error{Command: c, Output: Tail(output), Err: err}
	default:
		return output, &Error{Command: c, Output: Tail(stderr.String()), Err: err}
	}
}

// RunInto runs c, and passes its standard output on as it is.
func (c Command) RunInto(ctx context.Context, output io.Writer) error {
	var stderr bytes.Buffer
	cmd := c.Prepare(ctx)
	cmd.Stdout = output
	cmd.Stderr = &stderr
	if err := cmd.Run(); err != nil {
		return &Error{Command: c, Output: Tail(stderr.String()), Err: cmp.Or(context.Cause(ctx), err)}
	}
	return nil
}

// Prepare returns c unstarted, for callers that need its pipes.
func (c Command) Prepare(ctx context.Context) *exec.Cmd {
	cmd := exec.CommandContext(ctx, c.Args[0], c.Args[1:]...)
	cmd.Dir = c.Dir
	cmd.Stdin = c.Stdin
	cmd.Env = append(cmd.Environ(), c.Env...)
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	cmd.WaitDelay = stopGrace
	cmd.SysProcAttr = withoutOrphans()
	return cmd
}

func (c Command) String() string {
	line := strings.Join(strings.Fields(strings.Join(c.Args, " ")), " ")
	if len(line) > quotedArgs {
		return line[:quotedArgs] + "..."
	}
	return line
}

// Error is a program's failure, with the end of what it printed.
type Error struct {
	Command Command
	Output  string
	Err     error
}

func (e *Error) Error() string {
	return strings.TrimSuffix(fmt.Sprintf("%s: %v: %s", e.Command, e.Err, e.Output), ": ")
}

func (e *Error) Unwrap() error { return e.Err }

// Tail returns the last few lines of a program's output.
func Tail(output string) string {
	lines := strings.Split(strings.TrimSpace(output), "\n")
	return strings.Join(lines[max(0, len(lines)-quotedLines):], "\n")
}

// Exists reports whether program is on the PATH.
func Exists(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}
