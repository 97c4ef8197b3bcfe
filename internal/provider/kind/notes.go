package kind

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"

	"github.com/netdrill/netdrill/internal/base/atomicfile"
)

// What runs note about a slot's cluster for later runs. The files go when the cluster does.
const (
	settingsFile = "settings.json"
	failureFile  = "holds-failure"
)

// recordSettings notes how the cluster was set when it had booted.
func (s *Slot) recordSettings(settings map[string]string) error {
	text, err := json.Marshal(settings)
	if err != nil {
		return err
	}
	return atomicfile.Write(s.file(settingsFile), text)
}

// recordedSettings returns what recordSettings noted, if anything.
func (s *Slot) recordedSettings() (map[string]string, error) {
	text, err := os.ReadFile(s.file(settingsFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var settings map[string]string
	err = json.Unmarshal(text, &settings)
	return settings, err
}

// recordFailure notes that a scenario did not pass on the cluster, which may therefore hold the only copy of a fault.
func (s *Slot) recordFailure() error { return os.WriteFile(s.file(failureFile), nil, 0o600) }

// holdsFailure reports whether recordFailure was called for the cluster that is in the slot.
func (s *Slot) holdsFailure() bool {
	_, err := os.Stat(s.file(failureFile))
	return err == nil
}
