// Package durations knows about how long each built-in scenario takes. `make durations` records that from real runs.
package durations

import (
	_ "embed"
	"encoding/json"
	"sync"
	"time"
)

//go:embed durations.json
var file []byte

var secondsByID = sync.OnceValue(func() map[string]int {
	var seconds map[string]int
	if err := json.Unmarshal(file, &seconds); err != nil {
		panic("the embedded durations.json is damaged: " + err.Error())
	}
	return seconds
})

// Of returns how long a scenario takes, if that has been recorded.
func Of(id string) (duration time.Duration, recorded bool) {
	seconds, recorded := secondsByID()[id]
	return time.Duration(seconds) * time.Second, recorded
}
