package harness

import (
	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/drill/company"
)

// ScenarioAssignment is what a run tells the harness of the scenario that is to be played.
type ScenarioAssignment struct {
	Scenario    string
	Cluster     *cluster.Cluster
	HistoryFile string
	EvidenceDir string
	// Company is nil unless other scenarios watch the same outage.
	Company company.Member
	// OthersEnded is closed once the scenarios have ended beside which a background one plays.
	OthersEnded <-chan struct{}
	// Progress shows a line to whoever watches the run.
	Progress func(line string)
}

// assigned is a variable because Ginkgo passes nothing to a spec.
var assigned *ScenarioAssignment

// AssignScenario is for the program that runs the specs. Each later call of New starts this scenario.
func AssignScenario(assignment ScenarioAssignment) { assigned = &assignment }
