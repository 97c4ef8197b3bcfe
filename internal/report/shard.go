package report

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// MostShards is far more than there are scenarios, and keeps a slip of the finger from being taken at its word.
const MostShards = 256

// Shard is one of the parts into which a selection of scenarios is split. The zero Shard is the whole selection.
type Shard struct {
	// Index counts from 1.
	Index int
	Count int
}

// IsZero reports whether the selection is not split.
func (s Shard) IsZero() bool { return s == Shard{} }

// String returns it as I/N, or "" for the zero Shard.
func (s Shard) String() string {
	if s.IsZero() {
		return ""
	}
	return fmt.Sprintf("%d/%d", s.Index, s.Count)
}

// Suffix ends the name of a shard's folder. It is "" for the zero Shard.
func (s Shard) Suffix() string {
	if s.IsZero() {
		return ""
	}
	return fmt.Sprintf("-shard-%d-of-%d", s.Index, s.Count)
}

// Replaces reports whether a run of this shard makes an earlier run of its profile and version out of date. Only the
// other shards of the same split stay.
func (s Shard) Replaces(earlier Shard) bool { return s == earlier || s.Count != earlier.Count }

// MarshalText writes it as String does.
func (s Shard) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText reads I/N, or nothing for the zero Shard.
func (s *Shard) UnmarshalText(text []byte) error {
	if len(text) == 0 {
		*s = Shard{}
		return nil
	}
	before, after, _ := strings.Cut(string(text), "/")
	index, indexErr := strconv.Atoi(strings.TrimSpace(before))
	count, countErr := strconv.Atoi(strings.TrimSpace(after))
	switch {
	case indexErr != nil || countErr != nil:
		return errors.New("a shard is two numbers, such as 2/4 for the second of four")
	case count < 1 || count > MostShards:
		return fmt.Errorf("there must be from 1 to %d shards", MostShards)
	case index < 1 || index > count:
		return fmt.Errorf("the shards are 1/%d to %d/%d", count, count, count)
	}
	*s = Shard{Index: index, Count: count}
	return nil
}
