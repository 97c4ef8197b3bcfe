package report

// Set is the runs that one report covers.
type Set struct {
	Runs []*Run
	// Problems are results that are missing or could not be read. Any one keeps the set from passing.
	Problems []string
	// Notes say how it was judged, if not as it was run.
	Notes []string
}

// Gate returns the gate that expects of each run only the scenarios that it has.
func (s Set) Gate() Gate {
	gate := Gate{Problems: s.Problems, Notes: s.Notes}
	for _, run := range s.Runs {
		gate.Entries = append(gate.Entries, Entry{Name: run.Name(), Run: run, Scenarios: IDs(run)})
	}
	return gate
}

// IDs returns the sorted ids of the scenarios that any of some runs has.
func IDs(runs ...*Run) []string {
	var ids []string
	for _, run := range runs {
		for _, scenario := range run.Scenarios {
			ids = append(ids, scenario.ID)
		}
	}
	return distinct(ids)
}
