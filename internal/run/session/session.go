// Package session is what a run hands to the process that plays one scenario.
package session

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"sync"
	"syscall"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/drill/company"
	"github.com/netdrill/netdrill/internal/provider"
)

const (
	// Marker is in the environment of a scenario's process. Its session is on its input, as that of a large cluster is more
	// than a variable may hold.
	Marker = variable + "=" + onInput

	variable = "NETDRILL_SESSION"
	onInput  = "on-input"
)

// The descriptors of exec.Cmd's ExtraFiles, in order.
const (
	progressDescriptor   = 3
	neighboursDescriptor = 4
)

// Session is one scenario's assignment.
type Session struct {
	Scenario    string           `json:"scenario"`
	Seed        int64            `json:"seed"`
	Provider    provider.Name    `json:"provider"`
	Cluster     *cluster.Cluster `json:"cluster"`
	HistoryFile string           `json:"historyFile"`
	EvidenceDir string           `json:"evidenceDir"`
	// Lock, if a file is named, is to be held in shared mode until the process ends.
	Lock string `json:"lock,omitempty"`
	// HasCompany says that the process has a socket to the scenarios that watch the same outage.
	HasCompany bool `json:"hasCompany,omitempty"`
	// InBackground says that it has one instead which closes when the scenarios beside it have ended.
	InBackground bool `json:"inBackground,omitempty"`
}

// ErrNone means that this process was not started to play a scenario.
var ErrNone = errors.New("this process has no session")

// Current returns this process's session.
func Current() (Session, error) {
	switch os.Getenv(variable) {
	case "":
		return Session{}, ErrNone
	case onInput:
	default:
		return Session{}, errors.New(variable + " is for netdrill's own use")
	}
	var s Session
	if err := json.NewDecoder(os.Stdin).Decode(&s); err != nil {
		return Session{}, fmt.Errorf("read the session: %w", err)
	}
	// Or the run would wait for our children to close them too.
	syscall.CloseOnExec(progressDescriptor)
	if s.HasCompany || s.InBackground {
		syscall.CloseOnExec(neighboursDescriptor)
	}
	return s, nil
}

// Company returns this process's place among the scenarios that watch the same outage, or nil if it plays alone.
func (s Session) Company() company.Member {
	if !s.HasCompany {
		return nil
	}
	return company.Dial(os.NewFile(neighboursDescriptor, "company"))
}

// OthersEnded returns a channel that is closed once no scenario plays that this one must outlast.
func (s Session) OthersEnded() <-chan struct{} {
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		if s.InBackground {
			_, _ = io.Copy(io.Discard, os.NewFile(neighboursDescriptor, "neighbours")) // however it ends, there is nobody to wait for
		}
	}()
	return ended
}

var progress = sync.OnceValue(func() *os.File { return os.NewFile(progressDescriptor, "progress") })

// Report shows a line of progress to whoever watches the run.
func Report(line string) { fmt.Fprintln(progress(), line) }

var title = regexp.MustCompile(`^\[([a-z0-9-]+/[a-z0-9-]+)\] (.+)$`)

// ParseTitle splits a spec's text, "[area/name] what it shows", into the scenario's id and its summary.
func ParseTitle(text string) (id, summary string, err error) {
	parts := title.FindStringSubmatch(text)
	if parts == nil {
		return "", "", fmt.Errorf("the spec %q must start with its id, like [area/name]", text)
	}
	return parts[1], parts[2], nil
}
