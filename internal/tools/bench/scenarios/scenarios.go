// Package scenarios measures netdrill itself.
package scenarios

import . "github.com/onsi/ginkgo/v2"

// Accuracy is the id of the scenario that measures outages of known length.
const Accuracy = "bench/accuracy"

// Register adds the scenarios to the catalogue.
func Register() {
	It("["+Accuracy+"] measures outages of known length", Serial, measureOutages)
	It("[bench/rate] doubles one client's probes until it falls behind", Serial, raiseRate)
}
