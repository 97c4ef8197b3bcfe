package history

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/netdrill/netdrill/internal/base/atomicfile"
	"github.com/netdrill/netdrill/internal/base/jsonsize"
)

// SchemaVersion is the version of the format that Save writes: one JSON document, compressed with gzip.
const SchemaVersion = 2

// The most that a history may hold: more probes than 200 clients start in five minutes at the default interval.
const (
	maxMiB   = 512
	maxItems = 2_000_000
)

// ErrTooLarge is wrapped by the refusal of a history that would take too much memory.
var ErrTooLarge = jsonsize.ErrTooLarge

type document struct {
	SchemaVersion int `json:"schemaVersion"`
	*History
}

// Save writes the history to a file, whole or not at all.
func (h *History) Save(file string) error {
	var compressed bytes.Buffer
	writer := gzip.NewWriter(&compressed)
	if err := json.NewEncoder(writer).Encode(document{SchemaVersion, h}); err != nil {
		return err
	}
	if err := writer.Close(); err != nil {
		return err
	}
	return atomicfile.Write(file, compressed.Bytes())
}

// Load reads a saved history. It refuses one that is cut short, inconsistent, too large or in a newer format.
func Load(file string) (*History, error) { return LoadOneOf(file, 1) }

// LoadOneOf is Load for one of several histories that are in memory at once. Each gets an equal share of the limits.
func LoadOneOf(file string, several int) (*History, error) {
	compressed, err := os.Open(file)
	if err != nil {
		return nil, err
	}
	defer compressed.Close()
	h, err := parse(compressed, jsonsize.Limit{MiB: maxMiB / several, Items: maxItems / several})
	if err != nil {
		return nil, fmt.Errorf("%s is not a usable history: %w", file, err)
	}
	return h, nil
}

// unpack goes through the file twice, so that one that is too large is refused before it takes any memory.
func unpack(compressed io.ReadSeeker, limit jsonsize.Limit) ([]byte, error) {
	reader, err := gzip.NewReader(compressed)
	if err != nil {
		return nil, err
	}
	length, err := limit.Check(reader) // to the end, where the checksum is
	if err != nil {
		return nil, err
	}
	if _, err := compressed.Seek(0, io.SeekStart); err != nil {
		return nil, err
	}
	if err := reader.Reset(compressed); err != nil {
		return nil, err
	}
	text := make([]byte, length)
	_, err = io.ReadFull(reader, text)
	return text, err
}

func parse(compressed io.ReadSeeker, limit jsonsize.Limit) (*History, error) {
	text, err := unpack(compressed, limit)
	if err != nil {
		return nil, err
	}
	saved := document{History: &History{}}
	// A newer format may not fit these types, and its version is then the better complaint.
	err = json.Unmarshal(text, &saved)
	if saved.SchemaVersion > SchemaVersion || err == nil && saved.SchemaVersion < 1 {
		return nil, fmt.Errorf("its format is version %d, and this netdrill reads versions 1 to %d", saved.SchemaVersion, SchemaVersion)
	}
	if err != nil {
		return nil, err
	}
	for _, claim := range saved.Claims {
		for _, stream := range slices.Concat(claim.Streams, claim.Controls) {
			if stream < 0 || stream >= len(saved.Streams) {
				return nil, fmt.Errorf("the claim %q is about stream %d, which is not there", claim.Name, stream)
			}
		}
	}
	if saved.SchemaVersion == 1 {
		saved.migrateFrom1()
	}
	return saved.History, nil
}
