package report

import "github.com/netdrill/netdrill/framework/history"

// Deadline is one of the limits that follow from a run's profile.
type Deadline struct {
	Name       string  `json:"name"`
	Seconds    float64 `json:"seconds"`
	Derivation string  `json:"derivation"`
}

// RecordDeadlines adds the deadlines that the run's scenarios are held to.
func (r *Run) RecordDeadlines(deadlines []history.Deadline) {
	for _, d := range deadlines {
		r.Deadlines = append(r.Deadlines, Deadline{Name: d.Name, Seconds: Seconds(d.Limit), Derivation: d.Derivation})
	}
}
