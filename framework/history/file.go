package history

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"os"

	"github.com/netdrill/netdrill/internal/atomicfile"
)

// SchemaVersion is the version of the format that Save writes: one JSON document, compressed with gzip.
const SchemaVersion = 1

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

// Load reads a saved history. It refuses one that is cut short, inconsistent or in a newer format.
func Load(file string) (*History, error) {
	compressed, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	h, err := parse(compressed)
	if err != nil {
		return nil, fmt.Errorf("%s is not a usable history: %w", file, err)
	}
	return h, nil
}

func parse(compressed []byte) (*History, error) {
	reader, err := gzip.NewReader(bytes.NewReader(compressed))
	if err != nil {
		return nil, err
	}
	text, err := io.ReadAll(reader) // to the end, where the checksum is
	if err != nil {
		return nil, err
	}
	saved := document{History: &History{}}
	// A newer format may not fit these types, and its version is then the better complaint.
	err = json.Unmarshal(text, &saved)
	if saved.SchemaVersion != SchemaVersion && (err == nil || saved.SchemaVersion != 0) {
		return nil, fmt.Errorf("its format is version %d, and this netdrill reads version %d", saved.SchemaVersion, SchemaVersion)
	}
	if err != nil {
		return nil, err
	}
	for _, claim := range saved.Claims {
		for _, stream := range claim.Streams {
			if stream < 0 || stream >= len(saved.Streams) {
				return nil, fmt.Errorf("the claim %q is about stream %d, which is not there", claim.Name, stream)
			}
		}
	}
	return saved.History, nil
}
