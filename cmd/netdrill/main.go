// Command netdrill is an end-to-end conformance suite for Kubernetes Service networking.
package main

import (
	"os"

	"github.com/netdrill/netdrill/suites"
)

func main() { os.Exit(suites.Main()) }
